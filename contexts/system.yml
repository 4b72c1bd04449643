context:
  expressions:
    systemStop:
      - "[stop, cancel, never mind, be quiet, stop talking, that's enough, forget it]"
    systemUndo:
      - "undo (that, it)"
