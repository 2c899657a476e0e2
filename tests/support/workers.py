"""A job that a worker process can import."""

import os


def shout_or_die(word):
    if word == "die":
        os._exit(1)
    return word.upper()
