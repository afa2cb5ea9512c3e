f: FENTRY [ra ~ s2], sp!, 32
BSTART.CALL f, .+6, ->ra; BSTART.CUBE TMATMUL.ACC, F32 // a comment
B.CATR {trap, aqrl}; B.DATR NORM.normal, FP16, byte0, Null, RNE, 1
B.FPATR REQ8, ReLU, 0, 1, 0, 0, 0; B.HINT BR.likely, TEMP.hot, 64; B.HINT TRACE.end
B.DIM LB0, 3; B.IOR [a0,r5],[x3]; B.IOS mask=0x3, ->S7<001>; B.IOT m#2, mask=0001, ignored=1
