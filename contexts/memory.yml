context:
  expressions:
    memoryList:
      - "[what do you remember, list my memories]"
    memoryForget:
      - "forget that"
    memoryErase:
      - "[forget, erase] everything"
