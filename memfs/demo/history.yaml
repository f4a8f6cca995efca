# A fictional history. Noor, their colleagues, their employers and their projects are all invented.
# A turn is `user`, `assistant`, or `run` with the `output` that the command gave.
owner: Noor
conversations:
  - session: new-year
    title: Planning the year
    time: 2025-01-12T08:30:00Z
    turns:
      - user: Morning! I live in Rotterdam. I work at Tidewater Freight. I'm a backend engineer.
      - assistant: Good morning. What would you like to plan?
      - user: Meals, first. I am allergic to hazelnuts. I don't eat meat. Can you suggest three quick dinners?
      - assistant: Try lentil dal, miso noodles with greens, and a chickpea tray bake. None needs nuts.
      - user: Thanks. Always give me measurements in metric units. I prefer short answers.
      - assistant: Understood.

  - session: billing-setup
    title: Setting up the billing service
    project: billing
    time: 2026-02-03T10:00:00Z
    turns:
      - user: We're starting the billing service. Should we store amounts as floats or as integer cents?
      - assistant: >-
          I recommend storing amounts as integer cents, because floats lose precision when invoices are summed.
          Shall I go ahead?
      - user: Yes, go ahead.
      - run: make test
        why: Run the test suite
        output: "12 passed in 1.84s"
      - assistant: Amounts are now integer cents, and the tests pass.
      - user: The callback timeout is 30 seconds. Never log card numbers, not even in debug builds.
      - assistant: Noted. I have added a filter that drops them from every log line.

  - session: garden-spring
    title: Tomatoes on the balcony
    time: 2026-03-15T17:10:00Z
    turns:
      - user: I grow tomatoes and basil on my balcony. My sister Imke runs a plant nursery in Utrecht.
      - assistant: That is a useful sister to have. How much sun does the balcony get?
      - user: About six hours. What if I bought a greenhouse? Would that help?
      - assistant: With six hours you don't need one. Sow indoors now and plant out in May.
      - user: Good. I joined a rowing club last month, so my Saturdays are busy.
      - assistant: Then a self-watering pot will save you some worry.

  - session: tide-tables
    title: Tide tables for the rowing club
    project: tidebook
    time: 2026-04-20T19:00:00Z
    turns:
      - user: >-
          I'm writing tidebook, a tide table for my club. Always store times in UTC, and convert them only for
          display.
      - assistant: Will do. The tests show one failure around the end of March, so I'll look at that.
      - run: uv run pytest
        why: Run the tests
        output: "FAILED tests/test_tides.py::test_last_sunday_of_march - expected 05:12, got 04:12\n1 failed, 23 passed in 0.92s"
        failed: true
      - assistant: >-
          The root cause is that `next_high_tide` added hours to a local time, so it lost an hour when the clocks
          changed. It now adds them in UTC.
      - run: sed -i 's/local + offset/to_utc(local) + offset/' tidebook/tides.py
        output: ""
      - run: uv run pytest
        why: Run the tests
        output: "24 passed in 0.88s"
      - assistant: All 24 tests pass.

  - session: moving
    title: After the move
    time: 2026-05-18T20:00:00Z
    turns:
      - user: Big news! I moved to Lisbon. I'm learning Portuguese. Where can I row here?
      - assistant: Congratulations. Several clubs row on the Tagus; most offer a trial session.
      - user: I'll try one. I still work at Tidewater Freight, remotely now. My manager is Odile Brandvold.
      - assistant: Lisbon is an hour behind Rotterdam, so your meetings will start earlier.

  - session: slow-callback
    title: Slow payment callbacks
    project: billing
    time: 2026-06-10T09:00:00Z
    finding: The provider takes up to 41 seconds to confirm a payment, so callbacks timed out at 30.
    done: Callbacks no longer time out.
    turns:
      - user: Payment callbacks keep timing out. Find out why, and fix it.
      - run: make test
        why: Run the test suite
        failed: true
        output: |
          {tests}
          =========================== FAILURES ===========================
          ____________________ test_slow_confirmation ____________________
          billing/callback.py:48: in confirm
              reply = provider.wait(timeout=CALLBACK_TIMEOUT)
          E   TimeoutError: no confirmation after 30 seconds
          FAILED tests/test_callback.py::test_slow_confirmation - TimeoutError
          1 failed, 96 passed in 34.02s
      - run: grep -rn CALLBACK_TIMEOUT billing
        output: |
          billing/settings.py:12:CALLBACK_TIMEOUT = 30
          billing/callback.py:48:    reply = provider.wait(timeout=CALLBACK_TIMEOUT)
      - run: cat logs/provider.log
        cited: slowest confirmation 41.2s
        output: |
          {log}
          summary: 120 payments, slowest confirmation 41.2s
      - assistant: >-
          The root cause is that the provider takes up to 41 seconds to confirm a payment, while `CALLBACK_TIMEOUT`
          allows 30.
      - run: sed -i 's/CALLBACK_TIMEOUT = 30/CALLBACK_TIMEOUT = 60/' billing/settings.py
        output: ""
      - run: make test
        why: Run the test suite
        output: "97 passed in 45.11s"
      - assistant: I raised `CALLBACK_TIMEOUT` to 60 seconds. All 97 tests pass.
      - user: Good. The callback timeout is 60 seconds now.
    remember:
      text: Allow the payment provider at least 45 seconds; its slowest confirmation took 41.
      project: billing
