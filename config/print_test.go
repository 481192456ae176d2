package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestPrintedSettingsLoadAsTheSame(t *testing.T) {
	for _, environ := range [][]string{
		nil,
		{"SPANSTREAM_GROUP=007", "SPANSTREAM_BROKERS=a:1,[::1]:2", "SPANSTREAM_STATE=null", "SPANSTREAM_MODEL=a: #b\nc\n"},
		{"SPANSTREAM_FEED_PRESET=debezium,mastodon", "SPANSTREAM_TOPIC_DOMAINS=a.b=social", "SPANSTREAM_TOPICS_INPUT=a.b,c", "SPANSTREAM_MIN_SCORE=0.5"},
		{"SPANSTREAM_DOMAINS_NEWS_MODEL=*x", "SPANSTREAM_ADAPT_SCHEDULE=1h10m", "SPANSTREAM_BATCH_WAIT=3ms", "SPANSTREAM_QUEUE_BYTES=100000"},
	} {
		want, err := Load("", environ, nil)
		if err != nil {
			t.Fatal(err)
		}
		printed, err := Print("", environ, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Load(settingsFile(t, string(printed)), nil, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v, %v\nwant %+v\nfrom\n%s", got, err, want, printed)
		}
	}
}

func TestPrintSaysWhereValuesCameFrom(t *testing.T) {
	printed, err := Print("", []string{"SPANSTREAM_BROKERS=a:1"}, []Flag{{Name: "state", Key: "state", Value: "s3://key:hunter2@bucket/a"}})
	for _, want := range []string{"brokers: ['a:1'] # SPANSTREAM_BROKERS\n", "state: s3://bucket/a # --state\n", "  schedule: 6h\n", "  bytes: 16MiB\n"} {
		if !strings.Contains(string(printed), want) {
			t.Errorf("%q is not in\n%s%v", want, printed, err)
		}
	}
}

func TestPrintHidesSecretsAndKeepsEveryKind(t *testing.T) {
	want := kinds{Score: 1e-7, Routes: map[string]string{"a.b": "x, y"}, Paths: []string{"Article Title"}}
	given := want
	given.Login.Password = "hunter2"
	printed, err := (&loader{}).print(settings("", &given))
	if text := string(printed); err != nil || strings.Contains(text, "hunter2") || !strings.Contains(text, "SPANSTREAM_LOGIN_PASSWORD") {
		t.Errorf("got %v and\n%s", err, text)
	}
	if got, err := loadKinds(t, string(printed), nil); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v from\n%s", got, err, printed)
	}
}
