context:
  expressions:
    alarmSet:
      - "@set (an, the, my) alarm"
      - "@set (an, the, my) alarm [for, at] $hour:hour (o'clock, $minute:minute) ($half:half) ($day:day)"
      - "@set (an, the, my) alarm (for) $day:day at $hour:hour (o'clock, $minute:minute) ($half:half)"
      - "@set (an, the, my) alarm [for, at] $offset:offset $hour:hour ($half:half) ($day:day)"
      - "$wake:wake at $hour:hour (o'clock, $minute:minute) ($half:half) ($day:day)"
      - "$wake:wake at $offset:offset $hour:hour ($half:half) ($day:day)"
    alarmList:
      - "[list, check, what are] (my, the) alarms"
      - "what alarms [do I have, are set]"
      - "(when is, when's) (my, the) next alarm"
    alarmCancel:
      - "@cancel (the, my) alarm"
    alarmCancelAll:
      - "@cancel (all, all of) (the, my) alarms"
    alarmSnooze:
      - "snooze (the alarm)"
  slots:
    wake: ["wake me", "wake me up"]
    rise: ["get me up", "wake up", "get up", "be up", "be awake", "set a wake up call"]
    repeat: ["daily", "weekday", "weekend"]
    hour: [one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve]
    minute:
      - "oh five"
      - "ten"
      - "fifteen"
      - "twenty"
      - "twenty five"
      - "thirty"
      - "thirty five"
      - "forty"
      - "forty five"
      - "fifty"
      - "fifty five"
    offset: ["half past", "quarter past", "quarter to"]
    half: ["a m", "p m", "in the morning", "in the afternoon", "in the evening", "at night"]
    day: ["today", "tonight", "tomorrow", "every day", "weekdays", "on weekdays", "weekends"]
  macros:
    set: ["set", "create", "make", "add"]
    cancel: ["cancel", "delete", "remove", "stop", "turn off", "get rid of"]
