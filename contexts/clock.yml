context:
  expressions:
    clockTime:
      - "what time is it (now, right now)"
      - "[what's, what is, tell me] the (current) time"
      - "[do you know, tell me] what time it is"
    clockDate:
      - "[what's, what is, tell me] [the date, the date today, today's date]"
      - "what [day, date] is [it, it today, today]"
