package openai

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

// Tests in a synctest bubble run the real delays on a simulated clock.

// callAll makes the calls at once, queued in order, with the prompts p0, p1 and so on.
func callAll(t *testing.T, pool *models.Pool, model models.Model, calls int) []error {
	errs := make([]error, calls)
	var group sync.WaitGroup
	for i := range calls {
		group.Go(func() {
			_, errs[i] = pool.Call(t.Context(), model, models.Request{Messages: models.Question("", fmt.Sprint("p", i)), Seed: i})
		})
		synctest.Wait()
	}
	group.Wait()
	return errs
}

func TestBrokenModelsAreFatalSoon(t *testing.T) {
	for _, c := range []struct {
		response
		within time.Duration
		remedy string
	}{
		{response{status: 500}, 10 * time.Second, "status page"},
		{response{status: 200, body: "<html>"}, 10 * time.Second, "OpenAI-compatible"},
		{response{status: 401}, 0, "api_key_env"},
		{response{status: 400, body: "temperature is not supported"}, 0, "trivial prompt"},
		{response{status: 400, body: "API key not valid"}, 0, "api_key_env"},
		{response{status: 400, body: "bad seed"}, 0, "trivial prompt"},
		{response{status: 429, header: wait("3600")}, 0, "1h0m0s"},
		{response{status: 429}, 7 * time.Minute, "set rpm"},
	} {
		for _, concurrency := range []int{1, 16} {
			synctest.Test(t, func(t *testing.T) {
				pool, server := inMemory(concurrency, always(c.response))
				model, start := server.model(t, models.Spec{Model: "qwen"}), time.Now()
				for _, err := range callAll(t, pool, model, concurrency) {
					if !testmodel.IsFatal(err) || !testmodel.Mentions(err, c.remedy) || time.Since(start) > c.within {
						t.Fatalf("%+v: got %v after %s", c, err, time.Since(start))
					}
				}
				sent := len(server.requests())
				if err := callAll(t, pool, model, 1)[0]; !testmodel.IsFatal(err) || len(server.requests()) > sent {
					t.Errorf("%+v: a later call gave %v", c, err)
				}
			})
		}
	}
}

func TestBreakingMidRunIsFatal(t *testing.T) {
	for _, status := range []int{400, 500} {
		synctest.Test(t, func(t *testing.T) {
			pool, server := inMemory(1, func(n int, _ received) response {
				if n > 5 {
					return response{status: status}
				}
				return answered
			})
			if errs := callAll(t, pool, server.model(t, models.Spec{Model: "qwen"}), 20); errs[4] != nil || !testmodel.IsFatal(errs[19]) {
				t.Errorf("%d: got %v", status, errs)
			}
		})
	}
}

func TestOneBadPromptIsAnOrdinaryError(t *testing.T) {
	for _, status := range []int{400, 403, 413, 429, 500} {
		synctest.Test(t, func(t *testing.T) {
			pool, server := inMemory(1, func(_ int, r received) response {
				if strings.Contains(r.body, `"p0"`) {
					return response{status: status}
				}
				return answered
			})
			model := server.model(t, models.Spec{Model: "qwen"})
			for _, calls := range []int{1, 1, 1, 1, 5} {
				if errs := callAll(t, pool, model, calls); errs[0] == nil || testmodel.IsFatal(errs[0]) || errors.Join(errs[1:]...) != nil {
					t.Fatalf("%d: got %v", status, errs)
				}
			}
		})
	}
}

func TestRandomFailuresAreNeverFatal(t *testing.T) {
	for _, status := range []int{429, 500} {
		for _, concurrency := range []int{1, 16} {
			synctest.Test(t, func(t *testing.T) {
				pool, server := inMemory(concurrency, func(n int, _ received) response {
					if rand.New(rand.NewPCG(uint64(n), 1)).Float64() < 0.3 {
						return response{status: status}
					}
					return answered
				})
				model := server.model(t, models.Spec{Model: "qwen"})
				var errs []error
				for range 400 / concurrency {
					errs = append(errs, callAll(t, pool, model, concurrency)...)
				}
				if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > 4 || slices.ContainsFunc(errs, testmodel.IsFatal) {
					t.Errorf("%d at concurrency %d: %v", status, concurrency, errs)
				}
			})
		}
	}
}

func TestThrottlingPausesEveryoneThenRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const concurrency = 8
		var mu sync.Mutex
		var inFlight []int
		active, start := 0, time.Now()
		pool, server := inMemory(concurrency, func(n int, _ received) response {
			if n <= concurrency {
				time.Sleep(time.Second)
				return response{status: 429, header: wait("90")}
			}
			if time.Since(start) < 91*time.Second {
				t.Errorf("request %d was sent during the pause", n)
			}
			mu.Lock()
			active++
			inFlight = append(inFlight, active)
			mu.Unlock()
			time.Sleep(time.Second)
			mu.Lock()
			defer mu.Unlock()
			active--
			return answered
		})
		if err := errors.Join(callAll(t, pool, server.model(t, models.Spec{Model: "qwen"}), 200)...); err != nil {
			t.Fatal(err)
		}
		if slices.Max(inFlight[:7]) != concurrency/2 || slices.Max(inFlight) != concurrency {
			t.Errorf("requests in flight: %v", inFlight)
		}
	})
}

func TestCallsAreServedInOrderAtTheGivenRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		pool, server := inMemory(4, func(n int, r received) response {
			if at := time.Since(start).Round(time.Millisecond); r.field("seed") != fmt.Sprint(n-1) || at != time.Duration(n-1)*2*time.Second {
				t.Errorf("request %d is call %s, at %s", n, r.field("seed"), at)
			}
			return answered
		})
		if err := errors.Join(callAll(t, pool, server.model(t, models.Spec{Model: "qwen", RPM: 30}), 6)...); err != nil {
			t.Error(err)
		}
	})
}

func TestSilenceIsFatalAfterFewTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, server := inMemory(1, func(int, received) response { time.Sleep(2 * time.Second); return answered })
		err := callAll(t, pool, server.model(t, models.Spec{Model: "qwen", Timeout: time.Second}), 1)[0]
		if !testmodel.IsFatal(err) || !testmodel.Mentions(err, "raise timeout") || len(server.requests()) != 4 {
			t.Errorf("got %v after %d requests", err, len(server.requests()))
		}
	})
}

func TestCancellingKeepsPaidWorkAndSendsNoMore(t *testing.T) {
	for _, first := range []response{answered, {status: 500}} {
		synctest.Test(t, func(t *testing.T) {
			pool, server := inMemory(1, func(int, received) response { time.Sleep(time.Minute); return first })
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			model := server.model(t, models.Spec{Model: "qwen"})
			var answers atomic.Int64
			var group sync.WaitGroup
			for range 3 {
				group.Go(func() {
					if reply, err := pool.Call(ctx, model, models.Request{Messages: models.Question("", "hi")}); err == nil && reply.Text == "ok" {
						answers.Add(1)
					} else if !errors.Is(err, context.DeadlineExceeded) {
						t.Errorf("got %v", err)
					}
				})
			}
			group.Wait()
			if len(server.requests()) != 1 || (answers.Load() == 1) != (first.status == 200) {
				t.Errorf("%d requests gave %d answers", len(server.requests()), answers.Load())
			}
		})
	}
}

func TestAbortCutsOffRequestsOnTheWire(t *testing.T) {
	pool, release := quickPool(), make(chan struct{})
	defer close(release)
	server := serve(t, func(int, received) response {
		pool.Abort()
		<-release
		return answered
	})
	if _, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), models.Request{Messages: models.Question("", "hi")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
