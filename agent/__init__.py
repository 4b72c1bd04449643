"""deskvoice: an offline voice appliance."""

import os

# Before anything imports ONNX Runtime, which would otherwise at once report to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
