//go:build linux

package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

type bench struct {
	tools, bin, root string
	wanted           *regexp.Regexp
	once             bool
}

// find prefers our programs and the test tools to those on PATH.
func (b *bench) find(program string) string {
	for _, dir := range []string{b.bin, filepath.Join(b.tools, "bin"), filepath.Join(b.tools, "terragrunt", "bin")} {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	return must(exec.LookPath(program))
}

func (b *bench) node() string { return filepath.Join(b.tools, "node", "runtime", "bin", "node") }

// project is a folder to run commands in, with a home folder and a file backend beside it.
type project struct {
	bench            *bench
	dir, home, state string
	// endpoint is where a real AWS provider sends its requests.
	endpoint string
}

func (b *bench) newProject(name, blueprint string) *project {
	root := must(os.MkdirTemp(b.root, name+"-"))
	p := &project{bench: b, dir: root + "/project", home: root + "/home", state: root + "/state", endpoint: "http://127.0.0.1:1"}
	for _, dir := range []string{p.dir, p.home, p.state} {
		check(os.Mkdir(dir, 0o700))
	}
	if blueprint != "" {
		p.write("Pulumi.yaml", blueprint)
		p.write("Pulumi.dev.yaml", stackFile)
	}
	return p
}

// withStack installs the plugins, with this one for AWS, and makes an empty stack with a passphrase.
func (p *project) withStack(awsPlugin string) *project {
	p.installPlugins(awsPlugin)
	p.blueprint("stack", "init", "dev").output()
	return p
}

func (p *project) installPlugins(awsPlugin string) {
	for name, version := range p.versions() {
		dir := filepath.Join(p.home, ".pulumi", "plugins", "resource-"+name+"-v"+version)
		program := map[string]string{"aws": awsPlugin, "secopslog": p.bench.find("pulumi-resource-secopslog")}[name]
		check(os.MkdirAll(dir, 0o700))
		check(os.Symlink(program, filepath.Join(dir, "pulumi-resource-"+name)))
	}
}

// versions gives the versions of the plugins that blueprint was built for.
func (p *project) versions() map[string]string {
	printed := map[string]string{}
	for line := range strings.Lines(p.blueprint("version").output()) {
		if words := strings.Fields(line); len(words) > 1 {
			printed[words[0]] = words[1]
		}
	}
	return map[string]string{"secopslog": printed["blueprint"], "aws": printed["pulumi-aws"]}
}

// environment holds nothing of the caller's, so that no command can reach a real account or backend.
func (p *project) environment() []string {
	return []string{
		"PATH=" + filepath.Join(p.bench.tools, "bin") + ":" + os.Getenv("PATH"),
		"HOME=" + p.home,
		"PULUMI_HOME=" + filepath.Join(p.home, ".pulumi"),
		"PULUMI_BACKEND_URL=file://" + p.state,
		"PULUMI_CONFIG_PASSPHRASE=bench",
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"AWS_ENDPOINT_URL=" + p.endpoint,
		"AWS_ACCESS_KEY_ID=test",
		"AWS_SECRET_ACCESS_KEY=test",
		"AWS_EC2_METADATA_DISABLED=true",
		"HTTPS_PROXY=http://127.0.0.1:1",
		"CDK_DISABLE_CLI_TELEMETRY=true",
		"CDK_DISABLE_VERSION_CHECK=true",
		"MOTO_EC2_LOAD_DEFAULT_AMIS=false",
	}
}

func (p *project) write(name, content string) {
	path := filepath.Join(p.dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
}

func (p *project) replace(name, old, new string) {
	p.write(name, strings.ReplaceAll(string(must(os.ReadFile(filepath.Join(p.dir, name)))), old, new))
}

func (p *project) command(program string, args ...string) command {
	return command{project: p, program: program, args: args}
}

func (p *project) blueprint(args ...string) command { return p.command("blueprint", args...) }

func (p *project) pulumi(args ...string) command {
	return p.command("pulumi", append(args, "--stack", "dev", "--non-interactive")...)
}

// snapshot returns a function that puts the folders back as they are now.
func (p *project) snapshot() (restore func()) {
	copies := map[string]string{}
	for _, dir := range []string{p.dir, p.state} {
		copies[dir] = must(os.MkdirTemp(p.bench.root, "copy-"))
		check(os.CopyFS(copies[dir], os.DirFS(dir)))
	}
	return func() {
		for dir, saved := range copies {
			check(os.RemoveAll(dir))
			check(os.CopyFS(dir, os.DirFS(saved)))
		}
	}
}

func (p *project) commitAll() {
	p.command("git", "init", "--quiet").output()
	p.command("git", "add", ".").output()
	p.command("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--message", "base").output()
}

// startMoto gives the project an AWS on loopback.
func (p *project) startMoto() (stop func()) {
	moto := exec.Command(p.bench.find("moto-python"), "-B", "tests/e2e/rig/moto_gaps.py", "--host", "127.0.0.1", "--port", "0")
	moto.Env = p.environment()
	log := bufio.NewScanner(must(moto.StderrPipe()))
	check(moto.Start())
	for address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`); log.Scan(); {
		if p.endpoint = address.FindString(log.Text()); p.endpoint != "" {
			go func() {
				for log.Scan() { // A full pipe would stop moto.
					continue
				}
			}()
			return func() { _, _ = moto.Process.Kill(), moto.Wait() }
		}
	}
	panic(failure{errors.Join(errors.New("moto ended without listening"), moto.Wait())})
}
