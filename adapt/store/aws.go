package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"gopkg.in/ini.v1"
)

// openBucket makes a client from an s3:// URL and AWS's usual settings. It sends
// no request. No error quotes a URL or a file that might hold a secret.
func openBucket(location string) (*bucket, error) {
	u, err := url.Parse(location)
	switch {
	case strings.Contains(location, "@"):
		return nil, errors.New("the URL can't hold credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case err != nil || u.Fragment != "" || slices.Contains(strings.Split(u.Path, "/"), ".."):
		return nil, errors.New("the URL is not of the form s3://bucket/prefix")
	case u.Port() != "":
		return nil, errors.New("the URL names a bucket, not a server; give the server in AWS_ENDPOINT_URL")
	case u.RawQuery != "" && u.RawQuery != "credentials=role":
		return nil, errors.New("the URL's only parameter is credentials=role")
	}
	if err := s3utils.CheckValidBucketName(u.Host); err != nil {
		return nil, fmt.Errorf("the URL's bucket: %w", err)
	}
	profile, err := sharedProfile()
	if err != nil {
		return nil, err
	}
	endpoint, err := parseEndpoint(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile["endpoint_url"], "https://s3.amazonaws.com"))
	if err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      chooseCredentials(u.RawQuery != ""),
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
		MaxRetries: 1 + retries,
	})
	if err != nil {
		return nil, fmt.Errorf("the S3 endpoint: %w", err)
	}
	return &bucket{client: client, name: u.Host, prefix: path.Join("/", u.Path, root)[1:] + "/"}, nil
}

func parseEndpoint(endpoint string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(endpoint, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.Path != "" || u.RawQuery != "" {
		return nil, errors.New("the S3 endpoint (AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL or the profile's endpoint_url) must be http:// or https:// with a host and perhaps a port, and no more")
	}
	return u, nil
}

// chooseCredentials never falls back on a role: asking for one calls a metadata address.
func chooseCredentials(role bool) *credentials.Credentials {
	if role {
		return credentials.NewIAM("")
	}
	id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
	if id != "" && secret != "" {
		return credentials.NewStaticV4(id, secret, os.Getenv("AWS_SESSION_TOKEN"))
	}
	return credentials.New(&profileCredentials{})
}

// profileCredentials reads the shared files, and fails rather than go unsigned.
type profileCredentials struct{ credentials.FileAWSCredentials }

func (p *profileCredentials) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	value, err := p.FileAWSCredentials.RetrieveWithCredContext(cc)
	if err == nil && value.AccessKeyID != "" {
		return value, nil
	}
	// The library's own error would quote a malformed line.
	_, malformed := sharedProfile()
	return credentials.Value{}, fmt.Errorf("no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, add ?credentials=role to the URL, or mend the AWS profile %q (%w)",
		profileName(), cmp.Or(malformed, err, errors.New("it has no keys")))
}

func profileName() string { return cmp.Or(os.Getenv("AWS_PROFILE"), "default") }

// sharedProfile returns the profile's settings from the shared config and credentials files.
func sharedProfile() (map[string]string, error) {
	settings := map[string]string{}
	for _, shared := range []struct{ variable, name string }{{"AWS_CONFIG_FILE", "config"}, {"AWS_SHARED_CREDENTIALS_FILE", "credentials"}} {
		file := os.Getenv(shared.variable)
		if home, err := os.UserHomeDir(); file == "" && err == nil {
			file = filepath.Join(home, ".aws", shared.name)
		}
		content, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		parsed, err := ini.Load(content)
		if err != nil {
			return nil, fmt.Errorf("%s has a line that is neither [section] nor key = value", file)
		}
		for _, section := range []string{profileName(), "profile " + profileName()} {
			for _, key := range parsed.Section(section).Keys() {
				settings[key.Name()] = key.Value()
			}
		}
	}
	return settings, nil
}
