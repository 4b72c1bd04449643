context:
  expressions:
    mediaPlay:
      - "[play, resume] (the, my) music"
      - "[resume, keep playing]"
    mediaPause:
      - "pause (the music, music, the song)"
      - "stop (the) music"
    mediaNext:
      - "(play) (the) next [song, track]"
      - "skip (this song, this track)"
    mediaPrevious:
      - "(play) (the) previous [song, track]"
    mediaStatus:
      - "[what's playing, what is playing, what song is this]"
