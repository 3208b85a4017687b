package workers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"abtest/internal/feature/fleet"
	"abtest/models"
)

var silent = slog.New(slog.DiscardHandler)

// largestInline is the size above which a part of a job is stored once, and referred to by its digest.
const largestInline = 1024

// jobArgs is a fleet.Job as River holds it.
type jobArgs struct {
	Owner string `json:"owner" river:"unique"`
	Trial string `json:"trial" river:"unique"`
	// Run is new each time that a run starts, so that what broke one does not break the next.
	Run string `json:"run"`
	// Version is the run's abtest. Another might ask or grade in another way.
	Version string `json:"version"`
	Parts   []part `json:"parts"`

	kind string
}

func (args jobArgs) Kind() string { return args.kind }

// A part is JSON, or the digest of it.
type part struct {
	Data   []byte `json:"data,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// partsOf splits a job so that what many jobs share is a part by itself.
func partsOf(j *fleet.Job) []any {
	r := &j.Request
	parts := []any{
		&j.Key, &j.Subject, &j.USD, &j.Judge, &j.Embeddings, &j.Task, &j.Project, &j.Stored,
		&r.SharedSystem, &r.Readable, &r.Skill, &r.Library, &r.RightAnswer, &r.RightWork, &r.FollowUps, &r.Functions, &r.Unfinished,
	}
	for i := range r.Messages {
		parts = append(parts, &r.Messages[i])
	}
	return parts
}

// A job's kind says what permission it needs. A worker fetches only the kinds that it registers.
type (
	plainArgs       struct{ jobArgs }
	scriptArgs      struct{ jobArgs }
	agentArgs       struct{ jobArgs }
	agentScriptArgs struct{ jobArgs }
)

func (plainArgs) Kind() string       { return kindFor(fleet.Needs{}) }
func (scriptArgs) Kind() string      { return kindFor(fleet.Needs{Scripts: true}) }
func (agentArgs) Kind() string       { return kindFor(fleet.Needs{Agents: true}) }
func (agentScriptArgs) Kind() string { return kindFor(fleet.Needs{Agents: true, Scripts: true}) }

func kindFor(needs fleet.Needs) string {
	kind := "abtest_trial"
	if needs.Agents {
		kind += "_agents"
	}
	if needs.Scripts {
		kind += "_scripts"
	}
	return kind
}

// missingFlags returns the flags that a worker with these permissions would need for a job, each after a space.
func missingFlags(allowed, needs fleet.Needs) string {
	var flags strings.Builder
	if needs.Agents && !allowed.Agents {
		flags.WriteString(" --allow-agents")
	}
	if needs.Scripts && !allowed.Scripts {
		flags.WriteString(" --allow-scripts")
	}
	for _, name := range needs.Variables {
		if !slices.Contains(allowed.Variables, name) {
			flags.WriteString(" --allow-env " + name)
		}
	}
	return flags.String()
}

// A partStore is one run's large parts. It writes, or reads, each of them once.
type partStore struct {
	pool  *pgxpool.Pool
	owner string

	mu      sync.Mutex
	written map[string]bool
	read    map[string][]byte
}

func newPartStore(pool *pgxpool.Pool, owner string) *partStore {
	return &partStore{pool: pool, owner: owner, written: map[string]bool{}, read: map[string][]byte{}}
}

func (s *partStore) pack(ctx context.Context, job fleet.Job) (parts []part, err error) {
	for _, field := range partsOf(&job) {
		data, err := json.Marshal(field)
		if err != nil {
			return nil, err
		}
		p := part{Data: data}
		if len(data) > largestInline {
			sum := sha256.Sum256(data)
			p = part{Digest: hex.EncodeToString(sum[:])}
			if err := s.put(ctx, p.Digest, data); err != nil {
				return nil, err
			}
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func (s *partStore) put(ctx context.Context, digest string, data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.written[digest] {
		return nil
	}
	_, err := s.pool.Exec(ctx, "INSERT INTO abtest_part VALUES ($1, $2, $3) ON CONFLICT (owner, digest) DO UPDATE SET used_at = now()", s.owner, digest, data)
	s.written[digest] = err == nil
	return err
}

func (s *partStore) unpack(ctx context.Context, parts []part) (job fleet.Job, err error) {
	if messages := len(parts) - len(partsOf(&job)); messages > 0 {
		job.Request.Messages = make([]models.Message, messages)
	}
	fields := partsOf(&job)
	if len(parts) != len(fields) {
		return job, errors.New("the job has another format; give the run and its workers the same abtest")
	}
	for i, p := range parts {
		if p.Digest != "" {
			if p.Data, err = s.get(ctx, p.Digest); err != nil {
				return job, fmt.Errorf("fetching a part of the job: %w", err)
			}
		}
		if err := json.Unmarshal(p.Data, fields[i]); err != nil {
			return job, fmt.Errorf("reading the job: %w", err)
		}
	}
	return job, nil
}

func (s *partStore) get(ctx context.Context, digest string) (data []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if data = s.read[digest]; data != nil {
		return data, nil
	}
	err = persist(ctx, func() error {
		return s.pool.QueryRow(ctx, "SELECT (SELECT data FROM abtest_part WHERE owner = $1 AND digest = $2)", s.owner, digest).Scan(&data)
	})
	s.read[digest] = data
	return data, err
}
