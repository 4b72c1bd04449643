context:
  expressions:
    systemStop:
      - "[stop, cancel, never mind, be quiet, stop talking, that's enough, forget it]"
    systemUndo:
      - "undo (that, it)"
    systemRepeat:
      - "[repeat, repeat that, say that again]"
    systemHelp:
      - "[what can you do, what can I say]"
    systemHealth:
      - "[system status, health check, how's your health]"
    systemMute:
      - "mute (yourself, the microphone)"
    systemShutDown:
      - "[shut down, power off]"
    systemShow:
      - "show me the $page:page"
  slots:
    page: ["jobs", "goals", "terminals", "timers", "alarms", "lists", "memories", "home page"]
