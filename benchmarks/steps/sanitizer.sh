# What the sanitizer adds to a launch, on the simulated GPU. The hardware suite has the times on a real one.
# shellcheck shell=bash disable=SC2154  # benchmarks/run.sh sets $build
cmake --build "$build" --target cuguard_definitions cuguard_sanitizer >/dev/null
compile=(nvcc -std=c++17 -O3 -arch=sm_80 -cudart shared -Iinclude -DCUGUARD_SEPARATE_COMPILATION benchmarks/sanitizer_costs.cu)
libraries=("-L$build" -lcuguard_sanitizer -lcuguard_definitions)

echo "| Build | Launches | Bytes moved | Heap, KiB: 20,000 launches | 200,000 | Host µs: 10 allocations | 100,000 |"
echo "|---|---|---|---|---|---|---|"
for header in "" auto.hpp sanitize.hpp; do
  "${compile[@]}" ${header:+"-Xcompiler=-include,cuguard/$header"} "${libraries[@]}" -o "$build/sanitizer_costs"
  row="| ${header:-plain} |$(LD_LIBRARY_PATH="$build/sim" CUGUARD_SIM=gpus=8.0 "$build/sanitizer_costs")"
  echo "$row"
done

awk -F'|' '$6 > 1.1 * $5 || $8 > 1.5 * $7 { print "MISSED: the heap or the time of a launch grows"; exit 1 }' <<<"$row"
