context:
  expressions:
    reminderSet:
      - "@set a reminder"
    reminderList:
      - "[list, read, what are] my reminders"
      - "what reminders do I have"
    reminderCancel:
      - "@cancel (the, my) reminder"
    reminderCancelAll:
      - "@cancel all (the, my) reminders"
  # What a reminder is about is free text, so the handler's patterns use the rest.
  slots:
    link: ["to", "about", "that", "of"]
    to: ["to"]
    opening: [at, in, "on", after, today, tonight, tomorrow, this, next, every, daily, weekdays, monday, tuesday, wednesday, thursday, friday, saturday, sunday]
  macros:
    set: ["set", "create", "make", "add", "set up"]
    cancel: ["cancel", "delete", "remove", "clear"]
