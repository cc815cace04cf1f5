"""The browser module and the demo page."""
