"""Video to tracks, nods, kinemes and styles."""
