"""Words that several families take as the sign of a verb, in a paraphrase."""

MAKE = (
    "set|setting|start|started|create|make|add|put|need|want|like|give|get|have|begin|schedule|"
    "program|new|going|turn on|setup|use"
)
CANCEL = (
    "cancel|delete|remove|clear|erase|rid|disable|dismiss|kill|end|drop|"
    r"(?:turn|switch|take|shut)(?: \w+){0,3} off"
)
TELL = (
    "what|whats|which|when|whens|how (?:many|much|long)|tell|show|read|check|know|"
    "^list|list (?:the|my|all|out)|"
    "see|hear|give|display|view|provide|confirm|review|recite|describe|open|(?:bring|pull) up|"
    "go over|(?:is|are) (?:there|my)|(?:do|did|have) (?:i|you|we)"
)
MORE = "up|increase|increased|raise|raised|higher|boost|more|crank|pump"
LESS = "down|decrease|decreased|lower|lowered|reduce|reduced|less|drop"
