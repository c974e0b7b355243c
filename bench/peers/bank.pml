/* Models transfers of three units among N accounts. The first account's balance is stored minus 3. */
typedef Account { int balance; int limit = 1000; int owner; int branch }
Account accounts[N];
byte from;

inline transfer(k) { accounts[from].balance--; accounts[k - 1].balance++; from = 0 }

active proctype bank() {
  do
  :: atomic {
#define STEPS(k) :: d_step { accounts[k - 1].balance > (k == 1 -> -3 : 0) -> from = k - 1 }
       if EACH fi;
#undef STEPS
#define STEPS(k) :: d_step { transfer(k) }
       if EACH fi
     }
  od
}
