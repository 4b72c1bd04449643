context:
  expressions:
    jobStart:
      - "start a (new) job"
    jobResearch:
      - "start some research"
    jobStatus:
      - "[job status, how's the job going, how is the job going]"
    jobList:
      - "[list the jobs, list my jobs, what jobs are running]"
    jobCancel:
      - "cancel the job"
    goalStatus:
      - "[list my goals, what are my goals]"
    goalNext:
      - "[do, start] the $next:next"
    goalTick:
      - "tick off the $next:next"
    terminalList:
      - "list [the, my] terminals"
    systemReview:
      - "what do you keep missing"
  # A brief is free text, so the handlers' patterns use the last two.
  slots:
    next: ["next step"]
    looking: ["investigate"]
    studying: ["research"]
