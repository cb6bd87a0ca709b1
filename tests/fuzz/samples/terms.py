def mine(env):
    return env.sim.q[:, 0]
