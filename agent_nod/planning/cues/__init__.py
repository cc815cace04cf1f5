"""What the agent says or hears, as cues. Nothing after a cue knows about any language."""
