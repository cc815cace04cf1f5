"""From a video to tracks."""
