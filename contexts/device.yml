context:
  expressions:
    deviceSwitch:
      - "[turn, switch] $state:state (the, my) $device:name"
      - "(turn, switch) (the, my) $device:name $state:state"
    deviceStatus:
      - "[is, are] (the, my) $device:name [on, off]"
  slots:
    state: ["on", "off"]
    # The names of the devices in the settings take the place of this list.
    device: ["lamp"]
