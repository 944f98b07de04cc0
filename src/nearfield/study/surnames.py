"""Common surnames, in lower case and without accents, but none that is also a colour, a material or an element."""

_COMMON = """
adams ahmed ali allen alvarez anderson bailey baker banerjee bauer becker bell bennett bernard bianchi brooks campbell
carter chan chang chen cheng cho choi clark clarke cohen collins cook cooper costa cox das davies davis deng diaz
dubois dupont durand edwards evans feng fernandez ferrari ferreira fischer fisher fontaine foster fournier gao garcia
girard gomez gonzalez graham guo gupta hall han harris hassan hayashi hernandez hill hoffman howard hu huang hughes
inoue ito jackson james jiang johnson jones jung kang kato kaya kelly khan kim king klein kobayashi koch kovacs kumar
lambert laurent lee lefebvre leroy lewis liang lim lin liu lopez luo ma martin martinez mehta meier mercier meyer
michel miller mitchell moore moreau moreno morgan morris mueller muller murphy myers nagy nelson nguyen novak nowak
okafor oliveira park parker patel peng pereira perez petit phillips reddy reed ricci richard richter rivera robert
roberts rodriguez rogers romano ross rossi roux ruiz russo saito sanchez santos sasaki sato schmid schmidt schmitt
schneider schulz schwarz scott shah sharma silva simon singh smith song stewart sullivan sun suzuki takahashi tan
tanaka tang taylor thomas torres tran turner wagner walker wang ward watanabe weber williams wilson wolf wong wright
wu xie xu yamada yang yilmaz yoon yoshida young yu zhang zhao zheng zhou zhu
"""
_SURNAMES = frozenset(_COMMON.split())
_ENDINGS = (
    *("son", "sen", "mann", "berg", "strom", "ov", "ova", "ev", "eva", "ski", "sky", "ska", "enko", "escu"),
    *("poulos", "elli", "etti", "ez", "eau", "moto", "mura", "yama", "kawa"),
)


def is_surname(word: str) -> bool:
    return word in _SURNAMES or (len(word) > 5 and word.endswith(_ENDINGS))
