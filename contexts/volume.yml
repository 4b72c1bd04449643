context:
  expressions:
    volumeSet:
      - "(@set) (the) volume (to) $pv.Percent:level"
      - "(@set) (the) volume (to) $pv.TwoDigitInteger:level"
      - "[set, change] the volume"
    volumeUp:
      - "(turn) (the) volume up"
      - "[turn up, raise, increase] (the) volume"
      - "[louder, speak up, speak louder, turn it up]"
    volumeDown:
      - "(turn) (the) volume down"
      - "[turn down, lower, decrease] (the) volume"
      - "[quieter, speak more quietly, turn it down]"
    volumeStatus:
      - "[what's, what is] the volume"
  macros:
    set: ["set", "change", "turn"]
