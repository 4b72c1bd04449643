"""The button, the mute switch, the LED, GPIO outputs and the volume."""
