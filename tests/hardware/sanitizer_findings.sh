#!/usr/bin/env bash
# Each seeded bug gets one finding under the sanitizer, and its twin gets none and computes as the plain build.
#
#   sanitizer_findings.sh FOLDER_OF_THE_PROGRAMS
set -uo pipefail
plain=$1/plain_programs sanitized=$1/sanitized_programs
export CUGUARD_SANITIZE=memory,nan CUGUARD_AUTO=log

status=0
for program in $("$plain"); do
  case $program in
    # These need two GPUs, the simulator, or a switch; and a GPU may read host memory, and so not fault.
    two_gpus | other_gpu | busy_gpu | all_memory | address_comes_back | overflow | fault | beside_managed) continue ;;
    refused_first | second_nan) continue ;; # they have two bugs
    exact_fit* | until_full | shares_of_memory | leak_check) continue ;; # they depend on how the driver rounds
    handshake | little_room | three_in_turn | shared_queue | released_by_* | unseen_* | late_* | allocation_* | waited_once | slow_* | \
      freed_before_scan | few_registers* | behind_host_function)
      # Kernels that wait. What the sanitizer then leaves unwatched depends on the GPU.
      verdict="skipped, since it does not end without the sanitizer"
      if expected=$(CUGUARD_SIM="${CUGUARD_SIM:-} concurrent=1" timeout 10 "$plain" "$program"); then
        verdict=ok
        output=$(CUGUARD_SIM="${CUGUARD_SIM:-} concurrent=1" timeout 60 "$sanitized" "$program" 2>/dev/null)
        [[ $output == "$expected" ]] || verdict="FAILED; it printed: $output" status=1
      fi
      echo "$program: $verdict"
      continue
      ;;
    capture) twin=1 ;;
    *) twin=0 ;;
  esac
  ids=$("$sanitized" "$program" bug 2>&1 | sed -En 's/.*\[([a-z]+\.[a-z-]+)\]$/\1/p')
  output=$("$sanitized" "$program" 2>&1)
  verdict=ok
  if [[ $(wc -w <<<"$ids") != 1 || ($program != capture && $ids == sanitize.limited) ||
  $(grep -c '\]$' <<<"$output") != "$twin" || $output != *"$("$plain" "$program")" ]]; then
    verdict="FAILED; the twin printed: $output"
    status=1
  fi
  echo "$program: $ids: $verdict"
done
exit "$status"
