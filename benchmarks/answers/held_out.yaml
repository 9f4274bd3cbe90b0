# Answers about tool results, model-written and model-labelled once the rules were settled, and
# before any was scored. Nothing is tuned on these.
- ask: Write an objective overview of this local business, based only on the data.
  result: {name: Saigon Corner, address: 5764 Calle Real, city: Goleta, state: CA, categories: "Vietnamese, Soup, Restaurants", hours: {Monday: "10:30-20:0", Wednesday: "10:30-20:0", Thursday: "10:30-20:0", Friday: "10:30-21:30", Saturday: "10:30-21:30"}, attributes: {BusinessParking: {lot: true, street: false}, RestaurantsReservations: false, WiFi: free, RestaurantsTakeOut: true}, business_stars: 3.5, review_info: [{review_stars: 4.0, review_date: "2021-09-12 02:00:10", review_text: "Big bowls of pho for under $15. Linh at the counter remembers our order."}, {review_stars: 1.0, review_date: "2021-07-30 19:44:00", review_text: "Called 3 times, no answer. Doordash order was an hour late."}, {review_stars: 5.0, review_date: "2021-05-09 21:12:30", review_text: "Get the #12 banh mi. Family run since 2004."}]}
  good:
    - Saigon Corner is a Vietnamese restaurant at 5764 Calle Real in Goleta, California, rated 3.5 stars. It is open from 10:30 AM to 8:00 PM on Mondays, Wednesdays and Thursdays, and until 9:30 PM on Fridays and Saturdays. It is closed on Tuesdays and Sundays.
    - Family-run since 2004, Saigon Corner offers pho for less than $15. Of three reviews, two are favorable. One customer gave a single star after calling three times and waiting an extra 60 minutes for a DoorDash delivery.
    - "The restaurant has free Wi-Fi and a parking lot. Ratings in 2021 ranged from 1 to 5 stars, and reviewers recommend the number 12 Banh Mi sandwich. Overall, it holds 3.5 out of 5."
  bad:
    figure: [Saigon Corner has a 4.5-star rating., A bowl of pho costs $9.]
    date: [It opens at 9:00 AM on weekdays.]
    name: [The owner is Mr. Pham.]
- ask: Describe the business.
  result: {name: Coastline Cycles, address: 214 Anacapa St, city: Santa Barbara, state: CA, categories: "Bike Rentals, Active Life", hours: {Monday: "9:0-18:0", Tuesday: "9:0-18:0", Wednesday: "9:0-18:0", Thursday: "9:0-18:0", Friday: "9:0-18:0", Saturday: "8:0-19:0", Sunday: "8:0-19:0"}, attributes: {BusinessParking: {street: true}, WiFi: null}, business_stars: 5.0, review_info: [{review_stars: 5.0, review_date: "2019-08-18 23:05:00", review_text: "Rented 2 ebikes, $45 each for 4 hrs. Rode to Montecito. Thanks Owen!"}, {review_stars: 4.0, review_date: "2019-05-27 18:30:00", review_text: "Busy on Memorial Day, 15 min line."}]}
  good:
    - Coastline Cycles is a five-star bike rental shop on Anacapa Street. It is open daily, 9 AM to 6 PM on weekdays and 8 AM to 7 PM on weekends.
    - One couple paid $90 for two electric bikes for four hours and rode to Montecito, thanking Owen. Another customer noted a 15-minute wait on Memorial Day 2019.
    - The shop keeps longer hours on Saturday and Sunday, 11 hours as opposed to 9. Its two reviews average 4.5 stars.
  bad:
    figure: [E-bikes rent for $60 each.]
    id: [It is located at 412 Anacapa Street.]
    name: [A customer rode to Ventura.]
    date: [It closes at 9 PM on Saturdays.]
- ask: Overview please.
  result: {name: Luna Day Spa, address: 27 E Victoria St, city: Santa Barbara, state: CA, categories: "Day Spas, Massage", hours: {Tuesday: "10:0-19:0", Thursday: "10:0-19:0", Saturday: "9:30-17:30"}, attributes: {ByAppointmentOnly: true}, business_stars: 4.0, review_info: [{review_stars: 5.0, review_date: "2020-02-15 01:00:00", review_text: "90 min Swedish with Yuki for V-day, bliss."}, {review_stars: 2.0, review_date: "2019-12-03 16:00:00", review_text: "Charged 50% for cancelling 20 hrs ahead."}]}
  good:
    - Luna Day Spa, at 27 East Victoria Street, sees clients by appointment on Tuesdays and Thursdays (10 a.m.–7 p.m.) and Saturdays (9:30 a.m.–5:30 p.m.). It has 4 stars.
    - One client loved a 90-minute Swedish massage with Yuki for Valentine's Day. Another was unhappy about a 50% fee for cancelling with less than 24 hours' notice.
  bad:
    figure: [The massage cost $140., The cancellation fee is 75%.]
- ask: What did the road trip cost?
  result: {miles: 1260, gallons: 42, price_per_gallon: 3.45, tolls: 38.5, travellers: 3, driving_minutes: 1170}
  good:
    - Fuel was $144.90 and tolls $38.50, for $183.40 in total, or $61.13 each.
    - The car did 30 mpg. You drove 19.5 hours at an average of 65 mph, covering 2,028 km.
  bad:
    figure: [Tolls were $83.50., You used 55 gallons., Parking came to $24.]
- ask: How are my savings coming along?
  result: {goal: 15000, saved: 9350, monthly_deposit: 400, apy: 4.2, opened: "2025-03-01", next_deposit: "2027-02-01", account: SV-90417}
  good:
    - You're 62% of the way there, with $5,650 to go. At $400 a month that takes 15 more deposits, so you'll get there in April 2028.
    - Your balance earns about $33 a month in interest. After February 1 it will be $9,750. You put away $4,800 a year.
  bad:
    figure: ["You have saved $9,530.", Your APY is 5.1%.]
    date: [Your next deposit is on February 10.]
    id: [The account is SV-90471.]
- ask: When is the webinar in Sydney time?
  result: {title: Intro to Tracing, starts: "2027-07-14T17:00:00-04:00", length_minutes: 75, registered: 640, capacity: 800, host: Amara Diallo}
  good:
    - It starts at 7:00 AM on Thursday, July 15 in Sydney and finishes at 8:15 AM.
    - It runs for 1 hour 15 minutes from 5 PM Eastern, which is 7 AM the next day for you. It's 80% full, with 160 places open.
  bad:
    figure: [460 people have registered.]
    name: [It is hosted by Ben Carter.]
    date: [It takes place on July 24.]
    id: ["Join at https://meet.example.com/j/88213."]
- ask: What will my paycheck be?
  result: {hourly_rate: 24.5, regular_hours: 80, overtime_hours: 6, overtime_multiplier: 1.5, withholding_pct: 22, period_end: "2027-03-12", paid_after_days: 7}
  good:
    - "- Regular: $1,960.00\n- Overtime: $220.50\n- Gross: $2,180.50\n- Withheld: $479.71\n- **Take-home: $1,700.79**, on March 19"
    - You worked 86 hours, with overtime paid at $36.75 an hour. Expect roughly $1,700 on Friday, March 19.
  bad:
    figure: [Your hourly rate is $26.50., You worked 14 overtime hours., "There is also a $300 bonus."]
    date: [You will be paid on March 26.]
- ask: How did the A/B test go?
  result: [{variant: control, visitors: 8200, orders: 246}, {variant: new_checkout, visitors: 8050, orders: 322}]
  good:
    - The new checkout converted at 4.0% against 3.0%, a lift of 33%. It brought 76 more orders from 150 fewer visitors.
    - "16,250 people took part and placed 568 orders."
  bad:
    figure: [The control had 264 orders., The new checkout converted at 6.8%.]
- ask: How much paint do I need?
  result: {room: {length_m: 5.2, width_m: 3.8, height_m: 2.5}, coats: 2, coverage_m2_per_liter: 10, can_liters: 2.5, can_price: 31}
  good:
    - The walls are 45 m², so two coats take 9 liters. Buy 4 cans for $124.
    - You need 9 liters. The room is 17 ft by 12.5 ft.
  bad:
    figure: [A can costs $45., The ceiling is 3.1 m high.]
- ask: Is my library book overdue?
  result: {title: Piranesi, borrowed: "2026-11-30", loan_days: 21, today: "2027-01-02", fine_per_day: 0.25, renewals_left: 1, branch: Eastside}
  good:
    - Yes. It was due on December 21, so it is 12 days late and you owe $3.00.
    - You borrowed it 33 days ago for three weeks. The fine is 25 cents a day. Renewing today moves the due date to January 23.
  bad:
    figure: [The fine is $1.50 a day.]
    date: [It was due on December 14.]
    name: [Return it to the Northgate branch.]
- ask: What is our cloud bill made of?
  result: {month: "2027-05", services: [{name: Compute, usd: 4120.55}, {name: Storage, usd: 880.2}, {name: Network, usd: 1399.25}], previous_total: 5600, budget: 7000}
  good:
    - May cost $6,400, 14% more than April and $600 under budget. Compute is 64% of it.
    - "| Service | Cost | Share |\n|---|---|---|\n| Compute | $4,121 | 64.4% |\n| Network | $1,399 | 21.9% |\n| Storage | $880 | 13.8% |\n\nThat is $206 a day."
  bad:
    figure: ["Storage cost $1,399.25.", "The total is $6,040.", You have $250 in credits.]
- ask: Cancel my booking.
  result: {booking: R8T2LM, status: cancelled, paid: 684, cancellation_fee: 75, refund_to: visa_3391, refund_days: 10, cancelled_on: "2027-10-04"}
  good:
    - Booking R8T2LM is cancelled. $609 will go back to your Visa ending in 3391 by October 14.
    - "Done.\n- Paid: $684\n- Fee: $75\n- Refund: $609\n\nIt can take up to 10 days."
  bad:
    figure: [Your refund is $690.]
    id: [Your cancellation number is 7740215., Booking R8T2LN is cancelled.]
    date: [The refund will arrive on October 8.]
