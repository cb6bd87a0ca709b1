#include <cstdlib>

#include "machine/machine.hpp"
#include "support/catch.hpp"

using droves::device_for_task;

TEST_CASE("the tasks of a node take its GPUs in turn, unless a device is named") {
  CHECK(device_for_task("auto", 2, 4) == "cuda:2");
  CHECK(device_for_task("cuda", 5, 4) == "cuda:1");
  CHECK(device_for_task("auto", 3, 1) == "cuda:0");  // as under --gpus-per-task
  CHECK(device_for_task("auto", 3, 0) == "auto");
  CHECK(device_for_task("cuda:0", 3, 4) == "cuda:0");
  CHECK(device_for_task("cpu", 3, 4) == "cpu");
}

TEST_CASE("a task learns its place on the node from its launcher") {
  setenv("SLURM_LOCALID", "3", 1);
  CHECK(droves::task_on_node() == 3);
  setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
  CHECK(droves::task_on_node() == 1);
  unsetenv("SLURM_LOCALID");
  unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
  CHECK(droves::task_on_node() == 0);
}
