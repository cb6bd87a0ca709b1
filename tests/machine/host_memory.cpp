#include "backend/host_memory.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

using droves::backend::available_host_bytes;

TEST_CASE("the memory that is left is bounded by a Slurm job's control group") {
  droves::test::Folder root;
  root.write("proc/meminfo", "MemTotal: 900000 kB\nMemAvailable: 100000 kB\n");
  CHECK(available_host_bytes(root.path()) == 102'400'000);

  SECTION("of version 2") {
    root.write("proc/self/cgroup", "0::/slurm/job_7/step_0/task_0\n");
    root.write("sys/fs/cgroup/slurm/job_7/step_0/task_0/memory.max", "max\n");
    root.write("sys/fs/cgroup/slurm/job_7/memory.max", "5000000\n");
    root.write("sys/fs/cgroup/slurm/job_7/memory.stat", "anon 1000000\nfile 3000000\n");
    root.write("sys/fs/cgroup/slurm/job_8/memory.max", "1\n");
  }
  SECTION("of version 1") {
    root.write("proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/slurm/job_7/step_0\n0::/\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    root.write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "5000000\n");
    root.write("sys/fs/cgroup/memory/slurm/job_7/memory.stat", "rss 0\ntotal_rss 1000000\n");
  }
  SECTION("or by a container's, which is mounted as the root") {
    root.write("proc/self/cgroup", "0::/docker/abc\n");
    root.write("sys/fs/cgroup/memory.max", "4000000\n");
  }
  CHECK(available_host_bytes(root.path()) == 4'000'000);
}
