"""Trains tomotopy on one worker, writes its topics and alpha, and prints the CPU seconds of training.

Arguments: a file of document and word numbers, the output file, k, the number of sweeps, and the
model: "fixed" (alpha 0.1, eta 0.01), "default" (which learns alpha), or "dmr", for which the file
has each document's category as a third column.
"""

import sys
import time

import numpy as np
import tomotopy

source, target, k, sweeps, kind = sys.argv[1:]
tokens = np.loadtxt(source, dtype=int)
model = (tomotopy.DMRModel if kind == "dmr" else tomotopy.LDAModel)(k=int(k), seed=1)
if kind == "fixed":
    model.optim_interval = 0
for rows in np.split(tokens, np.flatnonzero(np.diff(tokens[:, 0])) + 1):
    covariates = {"metadata": str(rows[0, 2])} if kind == "dmr" else {}
    model.add_doc([str(word) for word in rows[:, 1]], **covariates)
model.train(0, workers=1)

start = time.process_time()
model.train(int(sweeps), workers=1)
print(time.process_time() - start)

order = np.argsort([int(word) for word in model.used_vocabs])
phi = np.array([model.get_topic_word_dist(topic)[order] for topic in range(model.k)])
np.savetxt(target, np.vstack([np.reshape(model.alpha, (model.k, -1)).mean(axis=1), phi.T]))
