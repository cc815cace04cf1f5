"""Kinds of motion, learnt without labels (Xiao et al., III)."""
