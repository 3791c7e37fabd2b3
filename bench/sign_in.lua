-- Wrong passwords, each for another address.
local n = 0
request = function()
  n = n + 1
  local body = '{"email": "guess' .. n .. '@press.example", "password": "not the password"}'
  return wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
end
