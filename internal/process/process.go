// Package process helps the benchmarks and end-to-end tests run the real binary.
package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

// FreeAddress returns a loopback address that nothing listens at.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// AwaitReady waits until the stage at the admin URL is ready, for five minutes at most.
func AwaitReady(ctx context.Context, admin string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	client := http.Client{Timeout: 5 * time.Second}
	for {
		response, err := client.Get(admin + "/readyz")
		if err == nil {
			if err = response.Body.Close(); response.StatusCode == http.StatusOK {
				return err
			}
			err = errors.New(response.Status)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the stage at %s never became ready: %w", admin, err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
