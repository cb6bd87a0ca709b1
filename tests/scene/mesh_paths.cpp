#include "made_meshes.hpp"
#include "workspace.hpp"

namespace droves::test {
namespace {

std::string robot_with(const std::string& address) {
  return robot({link("a", inertial() + collision("<mesh filename='" + address + "'/>"))});
}

std::string arm_config(const std::string& keys = "") {
  return "robots: [{urdf: work/arm/urdf/a.urdf, " + keys + "}]\n";
}

std::string manifest(const std::string& name) { return "<package><name> " + name + " </name></package>"; }

/// The file that an address in work/arm/urdf/a.urdf leads to.
std::string found(Workspace& workspace, const std::string& address, const std::string& yaml = arm_config()) {
  workspace.write("work/arm/urdf/a.urdf", robot_with(address));
  const std::string file = workspace.load(yaml).trees[0].links[0].shapes.at(0).hull->file;
  return std::filesystem::relative(file, workspace.path()).string();
}

}  // namespace

TEST_CASE("paths and addresses lead to the mesh") {
  Workspace workspace;
  const std::string file = "work/arm/meshes/a b.obj";
  const std::string absolute = workspace.write(file, wedge_obj()).string();
  workspace.write("work/arm/package.xml", manifest("arm_description"));
  for (const std::string& address : Strings{"../meshes/a b.obj", "..\\meshes\\a b.obj", absolute, "file://" + absolute,
                                            "file://../meshes/a%20b.obj", "package://arm/meshes/a b.obj",
                                            "package://arm_description/meshes/a b.obj", "model://arm/meshes/a b.obj"}) {
    CHECK(found(workspace, address) == file);
    CHECK(workspace.warnings(arm_config()).empty());
  }
  CHECK(found(workspace, "package://arm/Meshes/A B.OBJ") == file);
  CHECK(workspace.warnings(arm_config()).at(0).ends_with("whose name differs only in case"));
}

TEST_CASE("a URDF behind a symbolic link finds the meshes beside the real file") {
  Workspace workspace;
  workspace.write("work/arm/urdf/a.obj", wedge_obj());
  std::filesystem::create_symlink("work/arm/urdf/a.urdf", workspace.path() / "link.urdf");
  CHECK(found(workspace, GENERATE("a.obj", "package://arm/urdf/a.obj"), "robots: [{urdf: link.urdf}]") ==
        "work/arm/urdf/a.obj");
}

TEST_CASE("packages are found in the config, then nearby, then in the environment") {
  Workspace workspace;
  const std::string address = "package://hand/a.obj";
  const auto install = [&](const std::string& folder) {
    workspace.write(folder + "/a.obj", wedge_obj());
    workspace.write(folder + "/package.xml", manifest("hand"));
    return folder + "/a.obj";
  };
  const Variable ament("AMENT_PREFIX_PATH", "/nowhere:" + (workspace.path() / "install").string());
  const Variable ros("ROS_PACKAGE_PATH", (workspace.path() / "ros").string());
  workspace.write("work/arm/package.xml", manifest("arm"));
  for (const char* folder : {"install/share/hand", "ros/deep/down/hand-1.0", "work/hand-main", "work/hand"}) {
    const std::string file = install(folder);
    CHECK(found(workspace, address) == file);
  }
  const std::string mine = install("mine/v2");
  CHECK(found(workspace, address, arm_config("packages: [mine]")) == mine);
  CHECK(found(workspace, address, arm_config() + "packages: {hand: mine/v2}") == mine);
  CHECK(found(workspace, address, arm_config("packages: {hand: mine/v2}") + "packages: {hand: work/hand}") == mine);
  CHECK(workspace.error(arm_config("packages: {hand: lost}")) ==
        R"(scene.yaml:1: robots[0].packages.hand is "lost", not a folder)");
}

TEST_CASE("a missing collision mesh is an error that says where we looked") {
  Workspace workspace(robot_with("package://lost/meshes/a.obj"));
  workspace.write("meshes/a.obj", wedge_obj());
  const std::string message = workspace.error();
  CHECK_STARTS(message, R"(robot.urdf:2: link "a": mesh "package://lost/meshes/a.obj": there is no such file; )"
                        R"(looked for "lost/meshes/a.obj", )");
  CHECK(message.find("`packages: {lost: " + workspace.path().string() + "}`") != std::string::npos);
  CHECK(message.find("`meshes: skip`") != std::string::npos);
  CHECK(workspace.error(with_robot("meshes: skip")) == "no error");
  CHECK(workspace.error(with_robot("links: {a: {shapes: []}}")) == "no error");
  CHECK(workspace.warnings("ground:\n" + with_robot("name: r, meshes: skip")) ==
        Strings{"scene.yaml:2: robots.r has no shapes besides its meshes, so it touches nothing"});
  CHECK(Workspace(robot_with("$(find arm)/a.obj")).error().ends_with("`arguments: {}` expands its file"));
  CHECK(Workspace(robot_with("https://example.invalid/a.obj")).error().find("nothing is downloaded") !=
        std::string::npos);
}

TEST_CASE("visual meshes are never opened, and a collision mesh only once") {
  const std::string visual = "<visual><geometry><mesh filename='lost.dae'/></geometry></visual>";
  Workspace workspace(robot({link("a", inertial() + visual + collision("<mesh filename='./a.obj'/>"))}));
  workspace.write("a.obj", wedge_obj());
  const scene::Scene scene = workspace.load(with_robot("") + "objects: [{name: b, mesh: a.obj}]");
  CHECK(scene.trees[0].links[0].shapes.at(0).hull == scene.trees[1].links[0].shapes.at(0).hull);
  CHECK(workspace.warnings().empty());
}

}  // namespace droves::test
