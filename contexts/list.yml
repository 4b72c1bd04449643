context:
  expressions:
    listAdd:
      - "@add something to (the, my) $list:name list"
    listRemove:
      - "@remove something from (the, my) $list:name list"
    listRead:
      - "[read, what's on, what is on] [the, my] $list:name list"
      - "[read, what are] my $notes:name"
    listClear:
      - "[clear, delete] [the, my] $list:name list"
      - "[clear, delete] my $notes:name"
    listNames:
      - "[what lists do I have, what are my lists]"
    listNote:
      - "[take, make] a note"
  slots:
    list: ["shopping", "grocery", "to do"]
    errand: ["buy", "do"]
    notes: ["notes"]
  macros:
    add: ["add", "put", "include", "write", "place", "stick"]
    remove: ["remove", "delete", "take", "cross", "cross off", "cross out", "erase", "scratch"]
