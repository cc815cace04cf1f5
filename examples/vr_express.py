"""Play a dialogue manager: send one vrExpress, and print the vrSpeak that answers it.

Needs ActiveMQ, `agent-nod serve` and `agent-nod bridge vhmsg`. Takes the broker's STOMP port.
"""

import sys

from agent_nod_bridge.adapters.vhmsg import DEFAULT_PORT, DEFAULT_SCOPE, Bus

ACT = """<act><participant id="Brad" role="actor"/><bml>
<speech id="sp1" type="application/ssml+xml">Yes, of course.</speech>
<gaze target="user" start="sp1:T0"/></bml></act>"""

port = int(sys.argv[1]) if sys.argv[1:] else DEFAULT_PORT
with Bus(("127.0.0.1", port), DEFAULT_SCOPE, ["vrSpeak"]) as bus:
    bus.send("vrExpress", f"Brad user utterance-1 {ACT}")
    print(*bus.receive(timeout=10) or sys.exit("no answer; is the bridge running?"))
