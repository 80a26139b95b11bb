"""Trains tomotopy on one worker, writes its topics, and prints the CPU seconds of training.

Arguments: a file of customer and item numbers, the output file, k, and the number of sweeps.
"""

import sys
import time

import numpy as np
import tomotopy

purchases = np.loadtxt(sys.argv[1], dtype=int)
model = tomotopy.LDAModel(k=int(sys.argv[3]), alpha=0.1, eta=0.01, seed=1)
model.optim_interval = 0
for basket in np.split(purchases[:, 1], np.flatnonzero(np.diff(purchases[:, 0])) + 1):
    model.add_doc([str(item) for item in basket])
model.train(0, workers=1)

start = time.process_time()
model.train(int(sys.argv[4]), workers=1)
print(time.process_time() - start)

order = np.argsort([int(item) for item in model.used_vocabs])
np.savetxt(sys.argv[2], np.array([model.get_topic_word_dist(k)[order] for k in range(model.k)]).T)
