"""`agent-nod motion`: head motion from video."""
