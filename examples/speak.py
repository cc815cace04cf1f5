"""Sends a sentence to `agent-nod serve` and prints its gestures: speak.py [ENDPOINT]"""

import sys

from agent_nod_bridge import Client

with Client(*sys.argv[1:]) as client:
    for gesture in client.speak("Yes, that is a really good idea.").gestures:
        print(gesture)
