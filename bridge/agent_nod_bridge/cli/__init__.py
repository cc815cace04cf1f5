"""The commands that need no planner, which `agent-nod bridge` and `agent-nod-bridge` share."""
