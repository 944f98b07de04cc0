"""Run the trials of small_tables.py with whichever nearfield is on the path: python run_trials.py FOLDER OUT.csv"""

import logging
import sys
import time
from pathlib import Path

import pandas as pd

import nearfield

logging.disable()
rows = []
for case, target, table, tested in pd.read_pickle(Path(sys.argv[1]) / "trials.pickle"):
    started = time.process_time()
    study = nearfield.fit_glass(table, target, basis="wt", log=False, jobs=1)
    seconds = time.process_time() - started
    found, measured = nearfield.predict(study.model, tested, basis="wt"), tested[target].to_numpy()
    error, covered = (
        abs(found.predicted - measured).mean(),
        ((found.lower <= measured) & (measured <= found.upper)).mean(),
    )
    rows.append({"case": case, "target": target, "error": error, "covered": covered, "seconds": seconds})
pd.DataFrame(rows).to_csv(sys.argv[2], index=False)
