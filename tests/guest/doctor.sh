#!/bin/bash
# SPDX-License-Identifier: MIT
# pto doctor and pto dump on the first card: healthy, and with each failure that can be caused.
# With KEEP_DUMPS set, the core dumps are copied to that folder.
unset PTO_DEVICE
node=/dev/accel/accel0
function=$(readlink -f /sys/class/accel/accel0/device)
address=${function##*/}
driver=/sys/bus/pci/drivers/pto
timeout=/sys/module/pto/parameters/job_timeout_ms
usual_timeout=$(<$timeout)
usual_mode=$(stat -c %a $node)
usual_owner=$(stat -c %u:%g $node)
scratch=$(mktemp -d /dev/shm/doctor.XXXXXX)
count=0
failed=0

# The user nobody may not reach the build's folder, and a copy in memory also starts sooner.
cp "$PTO_BUILD/pto" "$PTO_BUILD"/libpto/libpto.so.0 "$scratch"
chmod -R a+rX "$scratch"
export PATH=$scratch:/usr/bin:/usr/sbin LD_LIBRARY_PATH=$scratch

as_nobody() {
    setpriv --reuid 65534 --regid 65534 --clear-groups pto "$@"
}

# expect NAME STATUS COMMAND... -- PATTERN...: each pattern must match a line of the output.
expect() {
    local name=$1 wanted=$2 command=() output status pattern verdict=ok
    for ((i = 3; ; i++)); do
        [[ ${!i} != -- ]] || break
        command+=("${!i}")
    done
    shift $i
    output=$("${command[@]}" 2>&1)
    status=$?
    ((status == wanted)) || verdict='not ok'
    for pattern; do
        [[ $output =~ $pattern ]] || { verdict='not ok' && echo "# missing: $pattern"; }
    done
    [[ $verdict == ok ]] || failed=1
    [[ $verdict == ok && -z $VERBOSE ]] || echo "# status $status"$'\n'"# ${output//$'\n'/$'\n# '}"
    echo "$verdict $((++count)) $name"
}

# fails NAME RUNG CAUSE COMMAND...
fails() {
    expect "$1" 1 "${@:4}" -- "$2 +FAILED +[^"$'\n'"]*$3" "the first rung that fails is: $2\$"
}

inject() {
    local id=doctor-$RANDOM$RANDOM reply
    {
        printf '{"execute": "qom-set", "id": "%s", "arguments": %s}\n' "$id" \
            "{\"path\": \"pto0\", \"property\": \"inject-$1\", \"value\": $2}" >&3
        while read -r reply <&3 && [[ $reply != *"$id"* ]]; do :; done
    } 3<>"$PTO_QMP"
    [[ $reply == *'"return"'* ]] || { echo "Bail out! $reply" && exit 1; }
}

# The kernel keeps one dump of a device at a time, and files and frees it from a worker.
drop_dump() {
    while [[ -e $function/devcoredump ]]; do
        echo 1 2>/dev/null >"$function/devcoredump/data"
        sleep 0.02
    done
}

# dumped NAME PATTERN...
dumped() {
    local deadline=$((SECONDS + 20))
    while [[ ! -e $function/devcoredump ]] && ((SECONDS < deadline)); do
        sleep 0.02
    done
    expect "dump: $1" 0 pto dump -- "card: +$address," "${@:2}"
    [[ -z $KEEP_DUMPS ]] || cat "$function/devcoredump/data" >"$KEEP_DUMPS/$1.dump"
}

rebind() {
    [[ ! -e $function/driver ]] || echo "$address" >$driver/unbind
    echo "$address" >$driver/bind
    drop_dump
}

restore() {
    echo "$usual_timeout" >$timeout
    chown "$usual_owner" $node
    chmod "$usual_mode" $node
    rm -rf "$scratch"
}
trap restore EXIT

rungs=('PCI function' driver node registers interrupt DMA reset MMU 'core 0' 'core 1' trap
    'far block')
if pto info -d $node | grep -q '^hardware: *1\.0$'; then
    features=0x00000000 for_root_alone=4
    ending=('pause +not checked +the card has interface 1.0' 'No rung failed')
else
    features=0x00000003 for_root_alone=3
    ending=('pause +ok' 'Every rung passed')
fi
healthy() {
    expect "$1" 0 pto doctor "${@:2}" -- "${rungs[@]/%/ +ok }" "${ending[@]}"
}

# in_place_of_debugfs TEXT COMMAND...: with no TEXT, as if debugfs were not mounted.
in_place_of_debugfs() {
    local folder=/sys/kernel/debug/accel status
    mount -t tmpfs tmpfs $folder
    [[ -z $1 ]] || { mkdir "$folder/$address" && echo "$1" >"$folder/$address/selftest"; }
    "${@:2}"
    status=$?
    umount $folder
    return $status
}

drop_dump
healthy 'every card is healthy'
expect 'info shows FEATURES' 0 pto info -d $node -- "FEATURES: +$features"
fails 'debugfs comes first' interrupt 'said so here' \
    in_place_of_debugfs $'registers ok\ninterrupt failed: it said so here' pto doctor -d $node
expect 'sysfs comes next' 0 in_place_of_debugfs '' pto doctor -d $node -- \
    'DMA +ok' "reset +ok +the driver's probe"
expect 'no dump yet' 1 pto dump -- 'holds no core dump'
expect 'a node that is not there' 1 pto doctor -d /dev/accel/accel9 -- 'there is no /dev/accel/accel9'

chown 0:0 $node && chmod 600 $node
fails 'no udev rule' node 'for root alone: install 70-pto.rules' as_nobody doctor -d $node
chown 0:44 $node && chmod 660 $node
fails 'not in the group' node 'join its group, video' as_nobody doctor -d $node
chmod 666 $node
expect 'a user climbs all but three rungs' 0 as_nobody doctor -d $node -- \
    'interrupt +not checked +needs root' 'far block +ok' "$for_root_alone could not be checked"
mv $node $node.gone
fails 'no node' node 'is missing' pto doctor -d $node
mv $node.gone $node

echo 300 >$timeout
cat >"$scratch/endless.s" <<'END'
    BSTART.VEC TEXPANDS, FP32
    C.B.DIMI 8, ->LB0
    C.B.DIMI 4, ->LB1
    B.IOR zero
    B.IOT mask=1111, last, ->U<128B>
    BSTART.TLSU TLOAD, U8
    C.B.DIMI 64, ->LB0
    C.B.DIMI 2, ->LB1
    C.B.DIMI 64, ->LB2
    B.IOR a1, zero
    B.IOS mask=1111, ->S3<128B>
again:
    C.BSTART DIRECT, again
    C.BSTOP
END
expect 'an endless job times out' 1 pto run -d $node --pes 4 "$scratch/endless.s" 4660 \
    "out:$scratch/unused.npy:uint8:128" -- 'stopped at the timeout'
dumped timeout 'cause: a job outran the timeout' 'of process [0-9]+ \(pto\)' \
    'PE0 started with .*a0=0x1234' 'PE0: running at 0x[0-9a-f]+ \(code \+ 0x2[0-9a-f]\)' \
    'a0 +0000000000001234' 'U#1 +FP32 4x8' 'S3 +U8 2x64'
expect 'only root reads a dump' 1 as_nobody dump -- 'Permission denied'
drop_dump

# Only a job on the hung core is to time out, however slow this machine is.
echo 2000 >$timeout
inject hung-core 2
fails 'a hung core' 'core 1' 'did not end' pto doctor -d $node
dumped reset 'cause: the card did not answer' 'job [0-9]+ on core 1' 'its state was not saved'
drop_dump
echo "$usual_timeout" >$timeout

inject dma-error 1
fails 'a DMA error' DMA 'could not reach its memory' pto doctor -d $node
inject corrupt-completion 1
fails 'a corrupt completion' DMA 'did not go round the rings' pto doctor -d $node
dumped completion 'cause: a completion did not fit'
drop_dump

inject lost-interrupt 1000
fails 'lost interrupts' interrupt 'MSI-X' pto doctor -d $node
rebind 2>/dev/null
fails 'lost interrupts at the probe' interrupt 'probe gave up' pto doctor
inject lost-interrupt 0
rebind

inject all-ones true
fails 'registers of all ones' registers 'ID is wrong' pto doctor -d $node
rebind 2>/dev/null
fails 'registers of all ones at the probe' registers 'probe gave up' pto doctor
inject all-ones false
rebind

inject dead-flr true
fails 'an FLR that does nothing' reset '' pto doctor -d $node
rebind 2>/dev/null
fails 'an FLR that does nothing at the probe' reset 'probe gave up' pto doctor
inject dead-flr false
rebind

echo "$address" >$driver/unbind
fails 'an unbound card' driver "not bound: write $address" pto doctor
rmmod pto
fails 'no driver' driver 'not loaded' pto doctor
insmod "$PTO_MODULE"
healthy 'the card is healthy again' -d $node

echo "1..$count"
((failed == 0))
