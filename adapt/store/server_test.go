package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	testBucket = "models"
	testKey    = "test-key"
	testSecret = "hush-hush"
)

var (
	seaweed     = sync.OnceValues(startSeaweed)
	stopSeaweed = func() {}
)

func TestMain(m *testing.M) {
	defer func() { stopSeaweed() }()
	m.Run()
}

// startSeaweed runs an S3 server on loopback. await returns its address once it stores objects.
func startSeaweed() (await func() (string, error), err error) {
	if _, err := exec.LookPath("weed"); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "weed")
	if err != nil {
		return nil, err
	}
	users := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, testKey, testSecret)
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(users), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	parts := []string{"s3", "master", "volume", "filer"}
	ports, err := freePorts(2 * len(parts))
	if err != nil {
		return nil, err
	}
	weed := exec.Command("weed", "-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0",
		"-filer.localSocket=filer.sock", "-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0")
	for i, part := range parts {
		weed.Args = append(weed.Args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	weed.Dir, weed.Env, weed.Stdout, weed.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, log, log
	if err := weed.Start(); err != nil {
		return nil, err
	}
	running, exited := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		_ = weed.Wait() // it ends by being killed
		exited()
		close(done)
	}()
	stopSeaweed = func() {
		_ = weed.Process.Kill()
		<-done
		for i, part := range parts { // no flag moves these sockets
			_ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, ports[2*i+1]))
		}
		_ = errors.Join(log.Close(), os.RemoveAll(dir))
	}
	return sync.OnceValues(func() (string, error) {
		address := fmt.Sprintf("127.0.0.1:%d", ports[0])
		if err := awaitBucket(running, address); err != nil {
			output, _ := os.ReadFile(log.Name())
			return "", fmt.Errorf("weed did not come up: %w\n%s", err, output)
		}
		return address, nil
	}), nil
}

func freePorts(n int) ([]int, error) {
	var ports []int
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }() // held until all differ
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

func awaitBucket(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(testKey, testSecret, ""), Region: "us-east-1", MaxRetries: 1})
	if err != nil {
		return err
	}
	for {
		err = client.MakeBucket(ctx, testBucket, minio.MakeBucketOptions{})
		if err == nil || strings.HasPrefix(minio.ToErrorResponse(err).Code, "BucketAlready") {
			_, err = client.PutObject(ctx, testBucket, "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// isolateAWS hides the user's own settings, so that no test reaches a real account.
func isolateAWS(t *testing.T, endpoint string) (home string) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	return home
}

// newBucketState points the environment at the server and returns a fresh location on it.
func newBucketState(t *testing.T) string {
	await, err := seaweed()
	if errors.Is(err, exec.ErrNotFound) {
		const message = "the S3 tests need SeaweedFS's weed on PATH: micromamba create -p DIR -c conda-forge seaweedfs"
		if os.Getenv("CI") == "true" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
	check(t, err)
	isolateAWS(t, "http://"+must(await())(t))
	t.Setenv("AWS_ACCESS_KEY_ID", testKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", testSecret)
	return "s3://" + testBucket + "/" + rand.Text()
}
