#include "platform/memory.h"
#include "platform/temporary_folder.h"

#include <doctest/doctest.h>

#include <fstream>

namespace slanglens::platform {
namespace {

/// The kernel's files, for a machine with 1,024,000 bytes free.
struct Machine {
    Machine() { write("proc/meminfo", "MemTotal: 4000 kB\nMemFree: 10 kB\nMemAvailable: 1000 kB\n"); }

    void write(const char* name, const char* text) const {
        std::filesystem::create_directories((root.path / name).parent_path());
        std::ofstream(root.path / name) << text;
    }
    uint64_t freeBytes() const { return freeMemoryBytes(root.path); }

    TemporaryFolder root;
};

TEST_CASE_FIXTURE(Machine, "the tightest control group above the process decides, and its cached files count as free") {
    write("proc/self/cgroup", "0::/jobs/one\n");
    write("sys/fs/cgroup/jobs/one/memory.max", "max\n");
    CHECK(freeBytes() == 1024000);
    write("sys/fs/cgroup/jobs/memory.max", "5000\n");
    write("sys/fs/cgroup/jobs/memory.current", "3000\n");
    write("sys/fs/cgroup/jobs/memory.stat", "anon 2700\ninactive_file 200\nactive_file 100\n");
    CHECK(freeBytes() == 2300);
    write("sys/fs/cgroup/jobs/one/memory.max", "1000\n");
    write("sys/fs/cgroup/jobs/one/memory.current", "1200\n");
    CHECK(freeBytes() == 0);
}

TEST_CASE_FIXTURE(Machine, "a container with the first version of control groups sees its own at the mount") {
    write("proc/self/cgroup", "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
    CHECK(freeBytes() == 2500);
}

} // namespace
} // namespace slanglens::platform
