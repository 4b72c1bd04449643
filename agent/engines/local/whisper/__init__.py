"""Whisper as wake word, speech-to-intent and transcriber."""
