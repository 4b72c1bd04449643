context:
  expressions:
    deviceSwitch:
      - "[turn, switch] $state:state (the, my) $device:name"
      - "(turn, switch) (the, my) $device:name $state:state"
    deviceStatus:
      - "[is, are] (the, my) $device:name [on, off]"
    deviceBrightness:
      - "[set, dim, turn] (the, my) $lamp:name (brightness) to $pv.Percent:level"
    deviceDim:
      - "[dim, turn down] (the, my) $lamp:name"
    deviceBrighten:
      - "[brighten, turn up] (the, my) $lamp:name"
    deviceColour:
      - "[set, turn, make, change] (the, my) $lamp:name (to) $colour:colour"
    deviceRead:
      - "[what's, what is, read] (the) $sensor:name"
  slots:
    state: ["on", "off"]
    colour: [red, orange, yellow, green, turquoise, cyan, blue, purple, violet, magenta, pink, white, warm white]
    # The names from the settings take the place of these three lists.
    device: ["lamp"]
    lamp: ["lamp"]
    sensor: ["temperature"]
