"""Common surnames, in lower case and without accents, but none that could name a kind of sample."""

_COMMON = """
adams ahmed ali allen alvarez anderson bailey baker banerjee bauer becker bennett bernard bianchi brooks campbell
carter chan chang chen cheng cho choi clark clarke cohen collins cook cooper costa cox das davies davis deng diaz
dubois dupont durand edwards evans feng fernandez ferrari ferreira fischer fisher fontaine foster fournier gao garcia
girard gomez gonzalez graham guo gupta han harris hassan hayashi hernandez hoffman howard hu huang hughes inoue ito
jackson james jiang johnson jones jung kang kato kaya kelly khan kim king klein kobayashi koch kovacs kumar lambert
laurent lee lefebvre leroy lewis liang lim lin liu lopez luo martin martinez mehta meier mercier meyer michel miller
mitchell moore moreau moreno morgan morris mueller muller murphy myers nagy nelson nguyen novak nowak okafor oliveira
parker patel peng pereira perez petit phillips reddy ricci richard richter rivera robert roberts rodriguez rogers
romano ross rossi roux ruiz russo saito sanchez santos sasaki sato schmid schmidt schmitt schneider schulz schwarz
scott shah sharma silva simon singh smith song stewart sullivan suzuki takahashi tanaka tang taylor thomas torres tran
turner wagner walker wang ward watanabe weber williams wilson wolf wong wright wu xie xu yamada yang yilmaz yoon
yoshida yu zhang zhao zheng zhou zhu
"""
_SURNAMES = frozenset(_COMMON.split())
_ENDINGS = (
    *("son", "sen", "mann", "berg", "strom", "ov", "ova", "ev", "eva", "ski", "sky", "ska", "enko", "escu"),
    *("poulos", "elli", "etti", "ez", "eau", "moto", "mura", "yama", "kawa"),
)
_ENDING_ALIKE = {"season", "crimson", "comparison", "poison", "chosen", "plateau"}


def is_surname(word: str) -> bool:
    return word in _SURNAMES or (len(word) > 5 and word.endswith(_ENDINGS) and word not in _ENDING_ALIKE)
