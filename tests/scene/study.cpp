#include "base/names.hpp"
#include "scene/workspace.hpp"

namespace droves::test {
namespace {

const std::string bot = "robots: [{urdf: robot.urdf, joints: {'*': {kp: 10}}}]\nground: {}\n";

/// The values of each draw, under `samples: cases.csv`.
std::vector<std::vector<double>> cases_in(const std::string& text, const std::string& samples = "cases.csv") {
  Workspace workspace;
  workspace.write("cases.csv", text);
  const scene::Scene scene = workspace.load(bot + "samples: " + samples);
  std::vector<std::vector<double>> columns(scene.draws.size());
  std::ranges::transform(scene.draws, columns.begin(), [](const scene::Draw& draw) { return *draw.values; });
  CHECK(scene.worlds == std::ssize(columns.at(0)));
  return columns;
}

std::string utf16(const std::string& text) {
  std::string bytes = "\xff\xfe";
  for (const char letter : text) bytes += {letter, '\0'};
  return bytes;
}

}  // namespace

TEST_CASE("a user's rows are read however they were saved") {
  const std::string clean = "ground.friction,robots.bot.joints.hip.kp\n0.5,1000\n0.001,20\n";
  const std::vector<std::vector<double>> expected{{0.5, 0.001}, {1000, 20}};
  const Strings texts{clean,
                      "\xef\xbb\xbf" + clean,
                      utf16(clean),
                      "Study 4, 2026\n\n" + clean,
                      "Friction study\n2026-12-01\n" + clean,
                      "# by hand\n" + clean + "\n,\n",
                      "ground.friction;robots.bot.joints.hip.kp;;\r\n0,5;1e3;;\r\n;;;\r\n0,001;20",
                      "ground.friction\trobots.bot.joints.hip.kp\r.5\t1000\r1E-3\t+20\r",
                      "\"ground.friction\" , \"robots.bot.joints.\"\"hip\"\".kp\"\n\"0,5\", 1000\n0.001,\t20\n",
                      ",ground.friction,robots.bot.joints.hip.kp\n0,0.5,1000\n1,0.001,20\n"};
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK(cases_in(text) == expected);
  }
}

TEST_CASE("a single column may have decimal commas, and a point before three digits is not guessed") {
  CHECK(cases_in("ground.friction\n0,3\n1\n") == std::vector<std::vector<double>>{{0.3, 1}});
  const std::string text = GENERATE(as<std::string>{}, "gravity.z\n1,200\n", "gravity.x;gravity.z\n1;1.200\n1;950\n");
  CHECK(refusal([&] { cases_in(text); }).ends_with("may have a thousands separator; save the file without those"));
}

TEST_CASE("a column of samples may be a pattern, and others may be ignored") {
  CHECK(cases_in("note,robots.bot.joints.*.kd\nsoft,1\nhard,2\n", "{file: cases.csv, ignore: no*}") ==
        std::vector<std::vector<double>>{{1, 2}, {1, 2}});
}

TEST_CASE("a note may hold separators and line breaks, and a comma before three digits may be a decimal mark") {
  const std::string text =
      GENERATE(as<std::string>{}, "gravity.z,note\n1.2,dry\n2,wet; cold\n",
               "gravity.z,note\n1.200,\"a;b\"\n2,\"ice;\n\"\"rink\"\"\"\n", "gravity.z;note\n1,200;5\" wheel\n2;b\n");
  CAPTURE(text);
  CHECK(cases_in(text, "{file: cases.csv, ignore: note}") == std::vector<std::vector<double>>{{1.2, 2}});
}

TEST_CASE("the rows of samples turn faster than grids, and uneven shares are warned of") {
  Workspace workspace;
  workspace.write("cases.csv", "ground.friction\n0.1\n0.2\n0.3\n");
  const std::string yaml = bot + "samples: cases.csv\nrandomize: {gravity.z: {grid: [-1, -2]}}";
  const scene::Scene scene = workspace.load(yaml);
  CHECK((scene.worlds == 6 && scene.sampling.has_fixed_cases && scene.draws[0].stride == 3 &&
         scene.draws[1].stride == 1));
  CHECK(workspace.warnings(yaml, {"worlds=4"}).at(0).ends_with("the last cases are left out"));
}

TEST_CASE("headers may be in any letter case, unless that leaves a doubt") {
  Workspace workspace;
  const std::string objects =
      "ground:\nobjects: [{name: Ball, sphere: 1}, {name: ab, sphere: 1}, {name: Ab, sphere: 1}]\n";
  const auto read = [&](const std::string& table) {
    workspace.write("cases.csv", table);
    return objects + "samples: {file: cases.csv, ignore: note}";
  };
  const scene::Scene scene =
      workspace.load(read("GROUND.Friction,objects.BALL.Position.X,objects.Ab.mass,NOTE\n1,2,3,x"));
  CHECK(names_of(scene.draws) == Strings{"ground.friction", "objects.Ball.position.x", "objects.Ab.mass"});
  CHECK(workspace.load(read("objects.b*.MASS\n1")).draws.at(0).name == "objects.Ball.mass");
  CHECK(workspace.load(read("objects.Sphere.sphere\n1"), {"objects.Ball.name=Sphere"}).draws.size() == 1);
  CHECK(workspace.error(read("objects.AB.mass\n1")) ==
        R"(cases.csv:1: "AB" could be either of the names "ab" and "Ab"; write it as the scene does)");
  CHECK(workspace.error(read("gravity.z,Gravity.Z\n1,2")) == R"(cases.csv:1: two columns are called "Gravity.Z")");
  CHECK_STARTS(workspace.error(read("gravity.z,objects.ab.mass\n[m/s^2],kg\n1,2")),
               "cases.csv:2: looks like a row of units");
}

TEST_CASE("a fault in a table is named with its line") {
  const auto [key, text, message] = GENERATE(table<std::string, std::string, std::string>({
      {"samples", "", "x.csv: is empty"},
      {"samples", "ground.friction\n", "x.csv: has no row of numbers"},
      {"samples", "1,2\n3,4\n", "x.csv:1: has numbers, expected a header"},
      {"samples", "ground.fiction\n1\n", "x.csv:1: unknown key"},
      {"samples", "ground.friction\n1\n\n-1\n", "x.csv:4: ground.friction is -1, expected zero or"},
      {"samples", "ground.friction\n1\nnan\n", "x.csv:3: ground.friction is \"nan\""},
      {"samples", "ground.friction,gravity.z\n0,5,1\n", "x.csv:2: has 3 fields, and the header 2; with decimal commas"},
      {"samples", "ground.friction,gravity.z\n1,2\n1\n", "x.csv:3: gravity.z is empty"},
      {"samples", "gravity.z,gravity.z\n1,2\n", "x.csv:1: two columns are called"},
      {"samples", "gravity.z\n1\n\"1,200\"\n", "x.csv:3: gravity.z is \"1,200\", which may have a thousands"},
      {"samples", "gravity.z;gravity.x\n0,5;1.200\n", "x.csv:2: gravity.x is \"1.200\", which may have a thousands"},
      {"samples", "gravity.z\n0.3x\n0.5\n", "x.csv:2: gravity.z is \"0.3x\""},
      {"samples", "\"two\nlines\"\ngravity.z\n1\nx\n", "x.csv:5: gravity.z is \"x\""},
      {"control", "time,hip.velocity_target\n0,1\n", "scene.yaml:3: control would have no effect"},
      {"control", "hip\n1\n", "x.csv:1: needs a column `time`"},
      {"control", "Time,hip\n1,0\n1,0\n", "x.csv:3: time is 1, expected more"},
      {"control", "time,hop\n0,0\n", "x.csv:1: "},
      {"control", "time,hip,hip.target\n0,0,0\n", "x.csv:1: the column \"hip.target\" sets what an earlier one does"},
  }));
  Workspace workspace;
  workspace.write("x.csv", text);
  CHECK_STARTS(
      workspace.error(bot + (key == "samples" ? "samples: x.csv" : "control: {type: trajectory, file: x.csv}")),
      message);
}

TEST_CASE("a fault in a study is named") {
  const auto [yaml, cause] = GENERATE(table<std::string, std::string>({
      {"sampling: halton", "sobol"},
      {"sampling: {method: random, replicates: 4}", "needs the method"},
      {"randomize: {ground.friction: {log_uniform: [0, 1]}}", "expected a positive number"},
      {"randomize: {ground.friction: {choice: [1, -1]}}", "could be drawn as -1"},
      {"randomize: {ground.friction: {grid: []}}", "is empty"},
      {"randomize: {gravity.z: {truncated_normal: [0, 1, 2, 1]}}", "low end above"},
      {"randomize: {gravity.z: {truncated_normal: [0, 0, 1, 2]}}", "outside its bounds"},
      {"randomize: {task.pushes.scale: {uniform: [0, 1]}}", "has no pushes"},
      {"metrics: {a: {links: foot}}", "needs final, min"},
      {"metrics: {a: {min: height, max: height}}", "stands beside min"},
      {"metrics: {a: {min: hight}}", "height"},
      {"metrics: {a: {min: height, after: 2}}", "later than the end"},
      {"metrics: {a: {min: action}}", "nothing to measure"},
      {"metrics: {a: {mean: reward, term: b}}", "needs a task with `rewards`"},
      {"task: {}\nrecord: {worlds: [0], every: 3, signals: {joint_acceleration: }}", "multiple of the 4 steps"},
      {"failure: {a: {type: custom}}", "only an Env"},
      {"failure: {height: {below: 1, within: [0, 1]}}", "does not go with"},
      {"early_stop: true", "needs `failure` or `success`"},
      {"record: {every: 2}", "worlds"},
      {"control: {file: a.onnx}", "needs a `type`"},
      {"control: {type: policy}", "file"},
      {"control: {type: python, command: velocity_target}", "have no kd"},
      {"control: {type: python, every: 2}\ntask: {every: 4}", "differs from task.every"},
  }));
  const std::string message = Workspace().error(bot + yaml);
  CAPTURE(yaml, message);
  CHECK((message.starts_with("scene.yaml:") && message.find(cause) != std::string::npos));
}

TEST_CASE("a controller's arguments become JSON") {
  const std::string yaml =
      bot + R"(control: {type: python, arguments: {n: 100000, x: 2.0, k: [.5, true, ~], s: 'a "b"'}})";
  CHECK(Workspace().load(yaml).control.arguments ==
        R"({"n": 100000, "x": 2.0, "k": [0.5, true, null], "s": "a \u0022b\u0022"})");
  const std::string typed =
      "control: {type: python, arguments: {k: ['007', 'true', 007, -.inf, 18446744073709551615]}}";
  CHECK(Workspace().load(bot + typed).control.arguments ==
        R"({"k": ["007", "true", 7, -1e999, 18446744073709551615]})");
}

TEST_CASE("a task's terminations are the failures unless the config has its own") {
  const std::string task =
      bot + "task: {terminations: {tilt: , own: {type: custom}, height: {below: 0, time_out: true}}}\n";
  CHECK(Workspace().load(task).study.task.termination_names == Strings{"tilt"});
  CHECK(Workspace().load(task + "failure: false").study.task.termination_names.empty());
}

}  // namespace droves::test
