// Package rig gives each end-to-end test an AWS account on moto and a project to run commands in.
// Nothing that it starts can reach past loopback or see the settings of whoever runs the tests.
package rig

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// Patience bounds every wait. It is long because the tests share a few cores.
const Patience = 15 * time.Minute

var motoURL *url.URL

// Main runs the tests beside one moto server, and returns their exit status.
func Main(m *testing.M) int {
	if err := checkPrograms(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\nRun the end-to-end tests with tests/e2e/run, which installs and builds what they need.\n", err)
		return 2
	}
	stop, err := startMoto()
	if err != nil {
		fmt.Fprintln(os.Stderr, "starting moto:", err)
		return 2
	}
	defer stop()
	return m.Run()
}

// Tool is the path of a program from tests/tools/install.
func Tool(name string) string { return filepath.Join(os.Getenv("BLUEPRINT_TOOLS"), "bin", name) }

// Binary is the path of a program from cmd/.
func Binary(name string) string { return filepath.Join(os.Getenv("BLUEPRINT_BIN"), name) }

// Repo is the absolute path of a file in the repository.
func Repo(path ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", "..", ".."}, path...)...)
}

func awsPlugin() string {
	if path := os.Getenv("BLUEPRINT_E2E_AWS_PLUGIN"); path != "" {
		return path
	}
	return filepath.Join(os.Getenv("BLUEPRINT_TOOLS"), "aws", "pulumi-resource-aws")
}

func checkPrograms() error {
	for _, path := range []string{Tool("moto_server"), Tool("pulumi"), Tool("pulumi-language-yaml"), awsPlugin(), Binary("blueprint")} {
		if _, err := exec.LookPath(path); err != nil {
			return err
		}
	}
	return nil
}

func startMoto() (stop func(), err error) {
	// The kernel sends Pdeathsig when the starting thread ends, so that thread has to stay.
	runtime.LockOSThread()
	moto := exec.Command(Tool("moto_server"), "--host", "127.0.0.1", "--port", "0")
	moto.Env = []string{"MOTO_EC2_LOAD_DEFAULT_AMIS=false", "AWS_EC2_METADATA_DISABLED=true"}
	moto.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	log, err := moto.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := moto.Start(); err != nil {
		return nil, err
	}
	stop = func() {
		_ = moto.Process.Kill()
		_ = moto.Wait()
	}
	if motoURL, err = readAddress(log); err != nil {
		stop()
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return stop, nil
}

func readAddress(log io.Reader) (*url.URL, error) {
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	said := ""
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := address.FindString(lines.Text()); found != "" {
			return url.Parse(found)
		}
		said += "\n" + lines.Text()
	}
	return nil, fmt.Errorf("it ended without listening:%s", said)
}
