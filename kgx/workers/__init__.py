"""The sentence stage at scale: one chunk function, run by threads, processes or a cluster, with a cache before it."""
