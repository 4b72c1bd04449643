context:
  expressions:
    timerSet:
      - "@set (a, the) timer"
      - "(@set) (a, the) timer (for) $pv.TwoDigitInteger:seconds [second, seconds]"
      - "(@set) (a, the) timer (for) $pv.TwoDigitInteger:minutes [minute, minutes]"
      - "(@set) (a, the) timer (for) $pv.TwoDigitInteger:hours [hour, hours]"
      - "(@set) (a, the) timer (for) $pv.TwoDigitInteger:minutes [minute, minutes] (and) $pv.TwoDigitInteger:seconds [second, seconds]"
      - "(@set) (a, the) timer (for) $pv.TwoDigitInteger:hours [hour, hours] (and) $pv.TwoDigitInteger:minutes [minute, minutes]"
      - "(@set) (a, the) timer for $length:duration"
      - "(@set) (a, an) $pv.TwoDigitInteger:seconds second timer"
      - "(@set) (a, an) $pv.TwoDigitInteger:minutes minute timer"
      - "(@set) (a, an) $pv.TwoDigitInteger:hours hour timer"
    timerStatus:
      - "[timer status, list my timers, what timers do I have, what timers are running]"
      - "check (the, my) [timer, timers]"
      - "[how long, how much time] (is) left"
      - "[how long, how much time] (is) left on (the, my) [timer, timers]"
    timerAdd:
      - "add $pv.TwoDigitInteger:minutes [minute, minutes] (to the timer)"
      - "add $pv.TwoDigitInteger:seconds [second, seconds] (to the timer)"
    timerPause:
      - "pause (the, my) timer"
    timerResume:
      - "[resume, unpause, continue] (the, my) timer"
    timerCancel:
      - "@cancel (the, my) timer"
    timerCancelAll:
      - "@cancel [all, both] (the, my, of the, of my) timers"
      - "@cancel (the, my) timers"
  slots:
    length:
      - "a minute"
      - "a minute and a half"
      - "half a minute"
      - "an hour"
      - "an hour and a half"
      - "half an hour"
      - "a quarter of an hour"
  macros:
    set: ["set", "start", "create", "make"]
    cancel: ["cancel", "stop", "delete", "clear", "remove"]
