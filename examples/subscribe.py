"""Prints every gesture that `agent-nod serve` publishes: subscribe.py [EVENTS_ENDPOINT]"""

import sys

from agent_nod_bridge import Subscriber
from agent_nod_bridge.messages import PlanMessage, Welcome

with Subscriber(*sys.argv[1:]) as events:
    for event in events:
        match event:
            case Welcome():
                print("subscribed", file=sys.stderr, flush=True)
            case PlanMessage(gestures=gestures):
                for gesture in gestures:
                    print(gesture, flush=True)
