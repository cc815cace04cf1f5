"""Relating kinemes to ratings and partners (Xiao et al., IV and VI)."""
