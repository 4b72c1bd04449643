# The WM8960 powers up with its microphones and outputs disconnected.
amixer --quiet --card wm8960soundcard --stdin <<'END'
cset name='Left Input Mixer Boost Switch' on
cset name='Right Input Mixer Boost Switch' on
cset name='Left Boost Mixer LINPUT1 Switch' on
cset name='Right Boost Mixer RINPUT1 Switch' on
cset name='Capture Switch' on,on
cset name='Capture Volume' 40,40
cset name='Left Output Mixer PCM Playback Switch' on
cset name='Right Output Mixer PCM Playback Switch' on
cset name='Speaker Playback Volume' 121,121
cset name='Headphone Playback Volume' 115,115
END
